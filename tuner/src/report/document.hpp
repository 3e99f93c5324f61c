#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace pooltune::report {

enum class ColumnKind {
  number,  ///< right-aligned
  text,
  remark,  ///< an annotation of the row; plain-text output prefixes it with `<- `
};

struct Column {
  std::string title;
  ColumnKind kind = ColumnKind::number;
};

inline Column make_text_column(std::string title = {}) { return {std::move(title), ColumnKind::text}; }

struct Table {
  bool has_header() const {
    return std::ranges::any_of(columns, [](const Column& column) { return !column.title.empty(); });
  }

  std::vector<Column> columns{};
  std::vector<std::vector<std::string>> rows{};  ///< each has one cell for each column
};

/// Everything in a block is unescaped text. Each output format applies its own escaping.
struct Block {
  enum class Kind { heading, headline, paragraph, warning, verbatim, table };

  Kind kind = Kind::paragraph;
  std::string text{};
  Table table{};
};

/// A report, independent of the output format.
struct Document {
  void add_heading(std::string text) { blocks.push_back({Block::Kind::heading, std::move(text)}); }
  /// A section's main result, which is emphasized.
  void add_headline(std::string text) { blocks.push_back({Block::Kind::headline, std::move(text)}); }
  void add_paragraph(std::string text) { blocks.push_back({Block::Kind::paragraph, std::move(text)}); }
  void add_warning(std::string text) { blocks.push_back({Block::Kind::warning, std::move(text)}); }
  void add_verbatim(std::string text) { blocks.push_back({Block::Kind::verbatim, std::move(text)}); }
  /// Ignores a table without rows.
  void add_table(Table table) {
    if (!table.rows.empty()) blocks.push_back({Block::Kind::table, {}, std::move(table)});
  }

  std::vector<Block> blocks;
};

}  // namespace pooltune::report
