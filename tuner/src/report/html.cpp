#include <fmt/format.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "report/report.hpp"
#include "report/sections.hpp"

namespace pooltune::report {
namespace {

constexpr std::string_view page_style = R"(
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h1, h2, p { overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; line-height: 1.25; }
h2 { font-size: 1.15rem; margin-top: 2rem; }
.headline { font-weight: bold; }
.warning { border-left: 4px solid #e69f00; padding-left: .7rem; }
.wide { overflow-x: auto; margin: 1rem 0; }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #ddd; text-align: left; }
.number { text-align: right; white-space: nowrap; }
pre { background: #f4f4f4; padding: .7rem; white-space: pre-wrap; overflow-wrap: anywhere; }
img { width: 100%; min-width: 36rem; }
)";

std::string escape_html(const std::string& text) {
  return replace_all(replace_all(replace_all(replace_all(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;"), "\"",
                     "&quot;");
}

/// Embeds `svg` as a data URL in an <img>, where it can neither run scripts nor restyle the page.
std::string render_html_image(const std::string& svg) {
  std::string encoded;
  for (const unsigned char byte : svg) {
    const bool is_url_safe = byte >= ' ' && byte < 127 &&
                             std::string_view("%#\"<>&").find(static_cast<char>(byte)) == std::string_view::npos;
    encoded += is_url_safe ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return "<div class=\"wide\"><img alt=\"A plot of this run\" src=\"data:image/svg+xml," + encoded + "\"></div>\n";
}

std::string render_html_table(const Table& table) {
  const auto render_cell = [&](const char* tag, std::size_t column_index, const std::string& text) {
    return fmt::format("<{0}{1}>{2}</{0}>", tag,
                       table.columns[column_index].kind == ColumnKind::number ? " class=\"number\"" : "",
                       escape_html(text));
  };
  std::string html = "<div class=\"wide\"><table>\n";
  if (table.has_header()) {
    html += "<tr>";
    for (std::size_t index = 0; index < table.columns.size(); ++index)
      html += render_cell("th", index, table.columns[index].title);
    html += "</tr>\n";
  }
  for (const auto& row : table.rows) {
    html += "<tr>";
    for (std::size_t index = 0; index < row.size(); ++index) html += render_cell("td", index, row[index]);
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string render_html_block(const Block& block) {
  const auto text = escape_html(block.text);
  switch (block.kind) {
    case Block::Kind::heading:
      return "<h2>" + text + "</h2>\n";
    case Block::Kind::headline:
      return "<p class=\"headline\">" + text + "</p>\n";
    case Block::Kind::warning:
      return "<p class=\"warning\">" + text + "</p>\n";
    case Block::Kind::verbatim:
      return "<pre>" + text + "</pre>\n";
    case Block::Kind::table:
      return render_html_table(block.table);
    case Block::Kind::paragraph:
      break;
  }
  return "<p>" + text + "</p>\n";
}

std::string render_html_blocks(std::span<const Block> blocks) {
  std::string html;
  for (const auto& block : blocks) html += render_html_block(block);
  return html;
}

Document build_provenance(const Record& record) {
  Document document;
  document.add_heading("The machine");
  if (record.topology && record.command != "topology") add_topology(document, *record.topology);
  document.add_paragraph(fmt::format("Run at {} by pooltune {}, on Linux {} ({}), with seed {}.", record.started_at,
                                     record.pooltune_version, record.machine.kernel, record.machine.architecture,
                                     record.seed));
  if (record.command_line.empty()) return document;
  document.add_heading("To reproduce it");
  document.add_verbatim(quote_command(record.command_line));
  return document;
}

}  // namespace

std::string to_html(const Record& record, const std::vector<std::string>& svg_plots) {
  auto blocks = build_document(record).blocks;
  if (blocks.empty()) blocks.push_back({Block::Kind::headline, "The run has no results."});
  auto html = fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>pooltune: {0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
)",
                          escape_html(blocks.front().text), page_style);
  html += render_html_blocks(std::span(blocks).subspan(1));
  if (!svg_plots.empty()) html += "<h2>Plots</h2>\n";
  for (const auto& svg : svg_plots) html += render_html_image(svg);
  return html + render_html_blocks(build_provenance(record).blocks) + "</body>\n</html>\n";
}

}  // namespace pooltune::report
