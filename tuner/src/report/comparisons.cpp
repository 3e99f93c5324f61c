#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/enum_names.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "record/comparison.hpp"
#include "report/formatting.hpp"
#include "report/sections.hpp"

namespace pooltune::report {
namespace {

std::string format_change(double change) {
  return std::abs(change) >= 10 ? fmt::format("{:+.3g}x", change) : fmt::format("{:+.1f}%", 100 * change);
}

std::string format_metric_value(const Comparison& comparison, const std::optional<double>& value) {
  return format_optional(value, [&](double number) {
    return comparison.unit == "s" ? format_time(Seconds(number)) : format_number(number) + comparison.unit;
  });
}

std::string summarize_verdicts(const std::vector<Comparison>& comparisons) {
  const auto count_benchmarks = [&](Verdict verdict) {
    std::set<std::string> names;
    for (const auto& comparison : comparisons) {
      if (comparison.verdict == verdict && comparison.affects_exit_status()) names.insert(comparison.name);
    }
    return static_cast<double>(names.size());
  };
  std::vector<std::string> parts;
  if (count_benchmarks(Verdict::failed) > 0)
    parts.push_back(format_count(count_benchmarks(Verdict::failed), "benchmark") + " failed");
  if (count_benchmarks(Verdict::regressed) > 0)
    parts.push_back(format_count(count_benchmarks(Verdict::regressed), "benchmark") + " regressed");
  if (count_benchmarks(Verdict::inconclusive) > 0)
    parts.push_back(format_count(count_benchmarks(Verdict::inconclusive), "benchmark") +
                    " may have regressed, but the evidence cannot confirm it");
  const bool has_baseline =
      std::ranges::any_of(comparisons, [](const Comparison& comparison) { return comparison.before.has_value(); });
  if (parts.empty()) parts.emplace_back(has_baseline ? "No regression" : "Nothing could be compared");
  if (count_benchmarks(Verdict::improved) > 0)
    parts.push_back(format_count(count_benchmarks(Verdict::improved), "benchmark") + " improved");
  return join(parts, "; ") + ".";
}

}  // namespace

void add_comparisons(Document& document, const Record& record) {
  constexpr std::size_t max_unchanged_rows = 50;
  document.add_headline(summarize_verdicts(record.comparisons));
  Table table{{make_text_column("benchmark"),
               make_text_column("metric"),
               {"old"},
               {"new"},
               {"change"},
               {"interval"},
               {"detectable"},
               {"n"},
               make_text_column("verdict")}};
  std::size_t unchanged_count = 0;
  std::size_t omitted_count = 0;
  std::optional<double> max_detectable_change;
  bool lacks_interval = false;
  for (const auto& comparison : record.comparisons) {
    const bool is_advisory = !comparison.threshold;
    if (is_advisory && (comparison.verdict == Verdict::unchanged || comparison.verdict == Verdict::inconclusive)) {
      ++omitted_count;
      continue;
    }
    if (!is_advisory) max_detectable_change = std::max(max_detectable_change, comparison.detectable);
    lacks_interval = lacks_interval || (!is_advisory && comparison.change && !comparison.detectable);
    if (comparison.verdict == Verdict::unchanged && ++unchanged_count > max_unchanged_rows) continue;
    table.rows.push_back(
        {comparison.name, comparison.metric, format_metric_value(comparison, comparison.before),
         format_metric_value(comparison, comparison.after), format_optional(comparison.change, format_change),
         format_optional(comparison.interval,
                         [](auto range) { return format_change(range.low) + " to " + format_change(range.high); }),
         format_optional(comparison.detectable, format_percent),
         comparison.samples > 0 ? std::to_string(comparison.samples) : "-",
         fmt::format("{}{}{}", to_name(comparison.verdict), is_advisory ? " (does not gate)" : "",
                     comparison.detail ? ": " + *comparison.detail : "")});
  }
  document.add_table(std::move(table));
  omitted_count += unchanged_count - std::min(unchanged_count, max_unchanged_rows);
  if (omitted_count > 0)
    document.add_paragraph(fmt::format("Not shown: {} with no confirmed change. --json has them all.",
                                       format_count(static_cast<double>(omitted_count), "metric")));
  if (max_detectable_change)
    document.add_paragraph(
        fmt::format("A change of {} or more was detectable in every benchmark with an interval. Intervals are "
                    "corrected for the number of tests.",
                    format_percent(*max_detectable_change)));
  if (lacks_interval)
    document.add_warning("Where there is no interval, there were too few samples for any change to be detectable.");
}

}  // namespace pooltune::report
