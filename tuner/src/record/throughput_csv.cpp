#include "record/throughput_csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/measurement.hpp"
#include "domain/prediction.hpp"
#include "record/record.hpp"

namespace pooltune {
namespace {

using Cells = std::vector<std::string>;

Cells split_cells(std::string_view line, char separator) {
  Cells cells(1);
  bool is_quoted = false;
  for (const char character : separator == ' ' ? trim(line) : line) {
    if (character == '"') {
      is_quoted = !is_quoted;
    } else if (character != separator || is_quoted) {
      cells.back() += character;
    } else if (separator != ' ' || !cells.back().empty()) {
      cells.emplace_back();
    }
  }
  for (auto& cell : cells) cell = std::string(trim(cell));
  return cells;
}

/// `cell` without the spaces and apostrophes that group thousands. Empty if `cell` is not numeric.
std::string extract_numeral(std::string cell) {
  for (const std::string_view space : {"\u00A0", "\u202F", " ", "'"}) {
    for (auto index = cell.find(space); index != std::string::npos; index = cell.find(space, index))
      cell.erase(index, space.size());
  }
  if (cell.starts_with('+')) cell.erase(0, 1);
  const bool is_numeric = cell.find_first_not_of("0123456789.,eE+-") == std::string::npos &&
                          cell.find_first_of("0123456789") != std::string::npos;
  return is_numeric ? cell : "";
}

int count_numerals(const Cells& cells) {
  return static_cast<int>(
      std::ranges::count_if(cells, [](const std::string& cell) { return !extract_numeral(cell).empty(); }));
}

/// The separator that yields the most numeric rows. A comma loses ties to those that allow it as a decimal mark.
char detect_separator(const std::vector<std::string_view>& lines) {
  const auto count_numeric_rows = [&](char separator) {
    return std::ranges::count_if(lines, [&](auto line) { return count_numerals(split_cells(line, separator)) >= 2; });
  };
  return *std::ranges::max_element(std::string_view("\t;|, "), {}, count_numeric_rows);
}

struct Row {
  int line;
  Cells cells;
};

struct Columns {
  std::size_t concurrency;
  std::size_t throughput;
};

bool contains_keyword(const std::string& title, std::initializer_list<std::string_view> keywords) {
  const auto text = to_lower_case(title);
  return std::ranges::any_of(keywords, [&](auto keyword) {
    return keyword.size() > 1 ? text.find(keyword) != std::string::npos : text == keyword;
  });
}

bool is_other_metric(const std::string& title) {
  return contains_keyword(
      title, {"latenc", "time", "error", "drop", "fail", "reject", "payload", "byte", "(ms", "_ms", "p50", "p9"});
}

/// The index of the column that matches the earliest of `keywords`. Throws InputError if two columns match it.
std::optional<std::size_t> find_column(const Cells& header, std::initializer_list<std::string_view> keywords) {
  for (const auto keyword : keywords) {
    std::vector<std::size_t> matches;
    for (std::size_t i = 0; i < header.size(); ++i) {
      if (contains_keyword(header[i], {keyword}) && !is_other_metric(header[i])) matches.push_back(i);
    }
    if (matches.size() > 1)
      throw InputError(fmt::format("the columns {} and {} are ambiguous; rename or remove one", header[matches[0]],
                                   header[matches[1]]));
    if (!matches.empty()) return matches.front();
  }
  return std::nullopt;
}

Columns find_columns(const Cells& header, const Row& first_row) {
  const auto concurrency =
      find_column(header, {"concurren", "thread", "user", "client", "worker", "processor", "connection", "size", "n"});
  const auto throughput =
      find_column(header, {"throughput", "tps", "rps", "qps", "/s", "per sec", "per_sec", "ops", "x"});
  if (concurrency && throughput && *concurrency != *throughput) return {*concurrency, *throughput};
  std::vector<std::size_t> numeric_columns;
  for (std::size_t i = 0; i < first_row.cells.size(); ++i) {
    if (!extract_numeral(first_row.cells[i]).empty() && (i >= header.size() || !is_other_metric(header[i])))
      numeric_columns.push_back(i);
  }
  if (numeric_columns.size() != 2) {
    throw InputError(
        fmt::format("line {}: cannot tell which two numbers to use; name their columns concurrency and throughput",
                    first_row.line));
  }
  const bool is_swapped = concurrency == numeric_columns[1] || throughput == numeric_columns[0];
  return {numeric_columns[is_swapped ? 1 : 0], numeric_columns[is_swapped ? 0 : 1]};
}

/// Whether each `mark` in `number` is at a valid position for a thousands separator.
bool is_valid_grouping(std::string_view number, char mark) {
  const auto groups = split(number.substr(0, number.find(mark == ',' ? '.' : ',')), mark);
  return groups.size() > 1 && !groups[0].empty() && groups[0].size() <= 3 && groups[0][0] != '0' &&
         std::all_of(groups.begin() + 1, groups.end(), [](auto group) { return group.size() == 3; });
}

/// Infers the decimal mark from the first unambiguous number. Throws InputError if there are only ambiguous ones.
char detect_decimal_mark(const std::vector<Row>& rows, char separator) {
  std::optional<std::pair<int, std::string>> ambiguous_cell;
  for (const auto& row : rows) {
    for (const auto& cell : row.cells) {
      const auto number = extract_numeral(cell);
      const auto last_mark_index = number.find_last_of(".,");
      if (last_mark_index == std::string::npos) continue;
      if (number.find_first_of(".,") != last_mark_index) return number[number.find_first_of(".,")] == '.' ? ',' : '.';
      if (!is_valid_grouping(number, number[last_mark_index])) return number[last_mark_index];
      if (!ambiguous_cell && (number[last_mark_index] == ',' || separator == ';')) ambiguous_cell = {row.line, cell};
    }
  }
  if (!ambiguous_cell) return '.';
  throw InputError(
      fmt::format("line {}: {} could have decimals or thousands; save the numbers without a thousands "
                  "separator, and with a decimal point",
                  ambiguous_cell->first, ambiguous_cell->second));
}

double parse_cell(const Row& row, std::size_t column, char mark) {
  auto text = column < row.cells.size() ? extract_numeral(row.cells[column]) : "";
  const char thousands_separator = mark == '.' ? ',' : '.';
  const bool is_well_formed =
      text.find(thousands_separator) == std::string::npos || is_valid_grouping(text, thousands_separator);
  std::erase(text, thousands_separator);
  std::ranges::replace(text, ',', '.');
  const auto number = to_number(text);
  if (!is_well_formed || !number || *number < 0 || *number > 1e15) {
    throw InputError(fmt::format("line {}, column {}: expected a number from 0 to 1e15", row.line, column + 1));
  }
  return *number;
}

}  // namespace

std::vector<FitPoint> parse_throughput_csv(std::string_view text) {
  constexpr std::size_t max_line_count = 100'000;
  const auto lines = split_lines(text);
  if (lines.size() > max_line_count) throw InputError("more than 100,000 lines");
  const char separator = detect_separator(lines);
  Cells header;
  std::vector<Row> rows;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    auto cells = split_cells(lines[i], separator);
    const auto nonempty_count = std::ranges::count_if(cells, [](const std::string& cell) { return !cell.empty(); });
    if (trim(lines[i]).starts_with('#') || nonempty_count == 0) continue;
    // After the header or the first data row, a row with a single number is a malformed data row, not a title.
    if (count_numerals(cells) >= (rows.empty() && header.empty() ? 2 : 1) &&
        (nonempty_count > 1 || cells.size() > 1 || !rows.empty())) {
      rows.push_back({static_cast<int>(i) + 1, std::move(cells)});
    } else if (rows.empty() && nonempty_count > 1) {
      header = std::move(cells);
    }
  }
  if (rows.empty()) throw InputError("found no rows of concurrency and throughput, such as 4,310.5");
  const auto columns = find_columns(header, rows.front());
  const char mark = detect_decimal_mark(rows, separator);
  std::vector<FitPoint> points;
  for (const auto& row : rows) {
    if (!header.empty() && count_numerals(row.cells) > std::ssize(header)) {
      throw InputError(fmt::format(
          "line {} has more numbers than the header has columns; quote numbers that contain a comma", row.line));
    }
    points.push_back({parse_cell(row, columns.concurrency, mark), parse_cell(row, columns.throughput, mark)});
    if (points.back().concurrency < 1)
      throw InputError(fmt::format("line {}: concurrency must be at least 1", row.line));
  }
  return points;
}

std::vector<FitPoint> extract_fit_points(const Record& record) {
  std::vector<FitPoint> points;
  const MeasurementData* first_trial = nullptr;
  for (const auto& trial : record.trials) {
    auto variant = trial->configuration;
    if (!trial->throughput || variant.load || variant.size < 1 || variant.core.value_or(variant.size) != variant.size)
      continue;
    if (first_trial == nullptr) first_trial = &*trial;
    variant.size = first_trial->configuration.size;
    variant.core = first_trial->configuration.core;
    if (trial->workload == first_trial->workload && variant == first_trial->configuration) {
      points.push_back({static_cast<double>(trial->configuration.size), *trial->throughput});
    }
  }
  return points;
}

}  // namespace pooltune
