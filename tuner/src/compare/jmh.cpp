#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "compare/formats.hpp"
#include "compare/results.hpp"
#include "stats/estimate.hpp"

namespace pooltune::compare {
namespace {

/// Each fork's scores. In sample mode an iteration is a histogram of pairs of value and count.
std::vector<std::vector<double>> read_fork_scores(const Json& metric) {
  auto forks = metric.value("rawData", std::vector<std::vector<double>>());
  for (const auto& fork : metric.value("rawDataHistogram", Json::array())) {
    auto& means = forks.emplace_back();
    for (const auto& iteration : fork) {
      double sum = 0;
      double count = 0;
      for (const auto& [value, occurrence_count] : iteration.get<std::vector<std::pair<double, double>>>()) {
        sum += value * occurrence_count;
        count += occurrence_count;
      }
      if (count > 0) means.push_back(sum / count);
    }
  }
  return forks;
}

void read_jmh_row(const Json& row, Results& results) {
  auto name = row.at("benchmark").get<std::string>();
  const auto parameters = row.value("params", Json::object());
  for (const auto& item : parameters.items()) name += "/" + item.key() + "=" + item.value().get<std::string>();
  const auto& primary = row.at("primaryMetric");
  const auto unit = primary.at("scoreUnit").get<std::string>();
  const bool is_rate = unit.starts_with("ops/");
  const double scale = is_rate ? 1 / get_seconds_per_unit(std::string_view(unit).substr(4))
                               : get_seconds_per_unit(split(unit, '/').front());
  const auto mode = row.value("mode", "avgt");
  auto& series = results[name].metrics[is_rate          ? "throughput"
                                       : mode == "avgt" ? "real_time"
                                                        : mode + "_time"] = {is_rate ? "/s" : "s", is_rate, true};
  // Forks are separate processes, so they show the noise that one fork's iterations cannot.
  const auto forks = read_fork_scores(primary);
  for (const auto& fork : forks) {
    if (forks.size() > 2 && !fork.empty()) series.values.push_back(stats::compute_median(fork));
    if (forks.size() <= 2) series.values.insert(series.values.end(), fork.begin(), fork.end());
  }
  if (series.values.empty() && primary.at("score").is_number()) series.values = {primary["score"].get<double>()};
  for (double& value : series.values) value *= scale;
  if (const auto p99 = primary.value("scorePercentiles", Json::object()).value("99.0", Json());
      mode == "sample" && p99.is_number()) {
    results[name].metrics["p99"] = {"s", false, false, {p99.get<double>() * scale}};
  }
  copy_context(row, {"jdkVersion", "threads"}, results);
}

}  // namespace

void read_jmh(const Json& file, Results& results) {
  for (const auto& row : file) read_jmh_row(row, results);
}

}  // namespace pooltune::compare
