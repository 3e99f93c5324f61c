#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "report/formatting.hpp"
#include "report/report.hpp"

namespace pooltune::report {
namespace {

/// Backslash-escapes Markdown and HTML syntax. A zero-width space after @ or # prevents automatic links to users and
/// issues.
std::string escape_markdown(const std::string& text) {
  std::string escaped;
  for (const char character : replace_control_characters(text)) {
    if (std::string_view("\\`*_[]<>|~&#$!").find(character) != std::string_view::npos) escaped += '\\';
    escaped += character;
    if (character == '@' || character == '#') escaped += "&#8203;";
  }
  return escaped;
}

std::string render_markdown_table(const Table& table) {
  std::string header_row = "|";
  std::string delimiter_row = "|";
  for (const auto& column : table.columns) {
    header_row += " " + escape_markdown(column.title) + " |";
    delimiter_row += column.kind == ColumnKind::number ? "--:|" : "---|";
  }
  std::vector lines{header_row, delimiter_row};
  for (const auto& row : table.rows) {
    auto& line = lines.emplace_back("|");
    for (const auto& cell : row) line += " " + escape_markdown(cell) + " |";
  }
  return join(lines, "\n");
}

}  // namespace

std::string to_markdown(const Document& document) {
  std::vector<std::string> parts;
  for (const auto& block : document.blocks) {
    switch (block.kind) {
      case Block::Kind::heading:
        parts.push_back("### " + escape_markdown(block.text));
        break;
      case Block::Kind::headline:
        parts.push_back("**" + escape_markdown(block.text) + "**");
        break;
      case Block::Kind::paragraph:
        parts.push_back(escape_markdown(block.text));
        break;
      case Block::Kind::warning:
        parts.push_back("> " + escape_markdown(block.text));
        break;
      case Block::Kind::verbatim:
        parts.push_back(indent_lines(block.text));
        break;
      case Block::Kind::table:
        parts.push_back(render_markdown_table(block.table));
        break;
    }
  }
  return join(parts, "\n\n") + "\n";
}

}  // namespace pooltune::report
