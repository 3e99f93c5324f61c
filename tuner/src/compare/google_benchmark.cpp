#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "compare/formats.hpp"
#include "compare/results.hpp"
#include "stats/estimate.hpp"

namespace pooltune::compare {
namespace {

/// An empty series whose unit and direction are inferred from the counter's `name`.
Series make_counter_series(const std::string& name) {
  const auto lower_case = to_lower_case(name);
  const auto contains_keyword = [&](std::initializer_list<const char*> keywords) {
    return std::ranges::any_of(keywords,
                               [&](const char* keyword) { return lower_case.find(keyword) != std::string::npos; });
  };
  if (lower_case == "real_time" || lower_case == "cpu_time") return {"s", false, lower_case == "real_time"};
  const bool is_lower_better = contains_keyword({"error", "fail", "miss", "drop", "reject", "alloc", "inv"});
  const bool is_rate =
      !is_lower_better && (contains_keyword({"per_sec", "throughput", "qps", "rps", "flops", "bandwidth"}) ||
                           lower_case.ends_with("/s") || lower_case.ends_with("rate") || lower_case == "tps");
  return {is_rate ? "/s" : "", is_rate, is_rate};
}

bool is_metadata_key(std::string_view key) {
  constexpr std::array<std::string_view, 7> keys{
      "family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads", "iterations",
      "complexity_n"};
  return std::ranges::find(keys, key) != keys.end();
}

/// A row's benchmark name and its aggregate type, if any. Files without `run_type` encode the type only in the name.
std::pair<std::string, std::optional<std::string>> parse_row_name(const Json& row) {
  const auto name = row.at("name").get<std::string>();
  const auto type = row.value("run_type", "");
  for (const std::string kind : {"mean", "median", "stddev", "cv", "BigO", "RMS"}) {
    if (type != "iteration" && name.ends_with("_" + kind)) return {name.substr(0, name.size() - kind.size() - 1), kind};
  }
  return {name, type == "aggregate" ? std::optional<std::string>("") : std::nullopt};
}

void read_google_benchmark_row(const Json& row, Results& results) {
  const auto [name, aggregate] = parse_row_name(row);
  if (aggregate && aggregate != "mean" && aggregate != "median" && aggregate != "stddev") return;
  auto& benchmark = results[name];
  if (row.value("error_occurred", false))
    benchmark.failure = row.value("error_message", "the benchmark reported an error");
  if (row.value("skipped", false)) benchmark.skipped = row.value("skip_message", "the benchmark was skipped");
  if (row.value("error_occurred", false) || row.value("skipped", false)) return;
  for (const auto& item : row.items()) {
    if ((!item.value().is_number() && !item.value().is_null()) || is_metadata_key(item.key())) continue;
    auto found = benchmark.metrics.find(item.key());
    auto& series = (found != benchmark.metrics.end()
                        ? found
                        : benchmark.metrics.emplace(item.key(), make_counter_series(item.key())).first)
                       ->second;
    if (item.value().is_null()) continue;
    const double value =
        item.value().get<double>() * (series.unit == "s" ? get_seconds_per_unit(row.value("time_unit", "ns")) : 1);
    if (!aggregate) {
      series.values.push_back(value);
    } else if (aggregate == "stddev") {
      series.summary.variance = value * value;
    } else if (aggregate == "median" || series.summary.count == 0) {
      // In an aggregate, `iterations` counts the repetitions, except in files from before `run_type`.
      series.summary.count = std::max(1.0, row.contains("run_type") ? row.value("iterations", 1.0) : 1);
      series.summary.mean = value;
    }
  }
}

}  // namespace

void read_google_benchmark(const Json& file, Results& results) {
  for (const auto& row : file["benchmarks"]) read_google_benchmark_row(row, results);
  copy_context(file.value("context", Json()), {"host_name", "num_cpus", "library_build_type"}, results);
}

}  // namespace pooltune::compare
