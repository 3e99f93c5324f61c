#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "record/json.hpp"
#include "record/record.hpp"
#include "report/report.hpp"

namespace pooltune::report {
namespace {

/// Prefixes an apostrophe to text that a spreadsheet would evaluate as a formula.
std::string format_csv_cell(const Json& value) {
  if (!value.is_string()) return value.is_null() ? "" : value.dump();
  auto text = replace_control_characters(value.get<std::string>());
  if (!trim(text).empty() && std::string_view("=+-@").find(trim(text)[0]) != std::string_view::npos)
    text.insert(0, "'");
  return text.find_first_of(",;\"") == std::string::npos ? text : "\"" + replace_all(text, "\"", "\"\"") + "\"";
}

using CsvRow = std::vector<std::pair<std::string, std::string>>;

void flatten_object(CsvRow& row, const Json& object, const std::string& prefix) {
  for (const auto& item : object.items()) {
    if (item.value().is_object()) flatten_object(row, item.value(), prefix + item.key() + ".");
    if (item.value().is_primitive() && !item.value().is_null())
      row.emplace_back(prefix + item.key(), format_csv_cell(item.value()));
  }
}

}  // namespace

std::string to_csv(const Record& record) {
  const auto json = to_json_value(record);
  Json items;
  for (const auto* key :
       {"fit", "comparisons", "thread_groups", "findings", "pools", "timings", "methods", "trials", "topology"}) {
    if (items.empty()) items = json.at(key).is_object() ? Json::array({json.at(key)}) : json.at(key);
  }
  std::vector<std::string> columns;
  std::vector<CsvRow> rows;
  for (const auto& item : items) {
    flatten_object(rows.emplace_back(), item, "");
    for (const auto& [name, cell] : rows.back()) {
      if (std::ranges::find(columns, name) == columns.end()) columns.push_back(name);
    }
  }
  auto text = join(columns, ",") + "\n";
  for (const auto& row : rows) {
    std::vector<std::string> cells(columns.size());
    for (const auto& [name, cell] : row) cells[std::ranges::find(columns, name) - columns.begin()] = cell;
    text += join(cells, ",") + "\n";
  }
  return text;
}

}  // namespace pooltune::report
