#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "report/formatting.hpp"
#include "report/report.hpp"

namespace pooltune::report {
namespace {

constexpr std::size_t max_line_width = 100;

std::size_t count_code_points(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

std::string wrap_text(const std::string& text, std::string_view indent) {
  std::string lines(indent);
  std::size_t column = 0;
  const auto sanitized = replace_control_characters(text);
  for (const auto word : split_words(sanitized)) {
    if (column > 0 && indent.size() + column + 1 + count_code_points(word) > max_line_width) {
      lines.append("\n").append(indent);
      column = 0;
    }
    lines.append(column > 0 ? " " : "").append(word);
    column += count_code_points(word) + (column > 0 ? 1 : 0);
  }
  return lines;
}

std::string render_text_table(const Table& table) {
  auto rows = table.rows;
  for (auto& row : rows) {
    for (std::size_t index = 0; index < row.size(); ++index) {
      if (table.columns[index].kind == ColumnKind::remark && !row[index].empty()) row[index].insert(0, "<- ");
    }
  }
  if (table.has_header()) {
    auto& header_row = *rows.emplace(rows.begin());
    for (const auto& column : table.columns) header_row.push_back(column.title);
  }
  std::vector<std::size_t> widths(table.columns.size());
  for (const auto& row : rows) {
    for (std::size_t index = 0; index < row.size(); ++index)
      widths[index] = std::max(widths[index], count_code_points(row[index]));
  }
  std::vector<std::string> lines;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t index = 0; index < row.size(); ++index) {
      const std::string padding(widths[index] - count_code_points(row[index]), ' ');
      const auto cell = replace_control_characters(row[index]);
      line += "  " + (table.columns[index].kind == ColumnKind::number ? padding + cell : cell + padding);
    }
    lines.push_back(line.substr(0, line.find_last_not_of(' ') + 1));
  }
  return join(lines, "\n");
}

}  // namespace

std::string to_text(const Document& document, bool use_colour) {
  using Kind = Block::Kind;
  const auto apply_style = [&](const char* escape_sequence, const std::string& text) {
    return use_colour ? escape_sequence + text + "\033[0m" : text;
  };
  std::string text;
  Kind previous_kind = Kind::paragraph;
  for (const auto& block : document.blocks) {
    const bool starts_section =
        block.kind == Kind::heading || (block.kind == Kind::headline && previous_kind != Kind::heading);
    if (!text.empty() && (starts_section || block.kind == Kind::table || previous_kind == Kind::table)) text += "\n";
    switch (previous_kind = block.kind) {
      case Kind::heading:
        text += apply_style("\033[4m", wrap_text(block.text, ""));
        break;
      case Kind::headline:
        text += apply_style("\033[1m", wrap_text(block.text, ""));
        break;
      case Kind::paragraph:
        text += wrap_text(block.text, "  ");
        break;
      case Kind::warning:
        text += apply_style("\033[33m", wrap_text(block.text, "  "));
        break;
      case Kind::verbatim:
        text += indent_lines(block.text);
        break;
      case Kind::table:
        text += render_text_table(block.table);
        break;
    }
    text += "\n";
  }
  return text;
}

}  // namespace pooltune::report
