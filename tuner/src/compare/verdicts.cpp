#include "compare/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "base/redaction.hpp"
#include "base/text.hpp"
#include "compare/results.hpp"
#include "record/comparison.hpp"
#include "stats/estimate.hpp"
#include "stats/paired_test.hpp"

namespace pooltune::compare {
namespace {

/// The probability that a comparison of equal builds finds a significant slowdown, of any size, in any benchmark.
constexpr double false_positive_rate = 0.01;
/// An unpaired test with a single analysis has less power, so it relies more on the threshold to limit false positives.
constexpr double unpaired_false_positive_rate = 0.025;

std::vector<double> compute_logarithms(const Series& series) {
  std::vector<double> logs(series.values.size());
  std::ranges::transform(series.values, logs.begin(), [](double value) { return std::log(std::max(value, 1e-300)); });
  return logs;
}

stats::Moments compute_log_moments(const Series& series) {
  if (!series.values.empty()) return stats::compute_moments(compute_logarithms(series));
  return {series.summary.count, std::log(series.summary.mean),
          series.summary.variance / std::pow(series.summary.mean, 2)};
}

/// Sets the change, and returns the interval of its logarithm.
stats::Interval estimate_change(const Series& before, const Series& after, Design design, double error_rate,
                                Comparison& comparison) {
  if (design == Design::unpaired) {
    const auto before_moments = compute_log_moments(before);
    const auto after_moments = compute_log_moments(after);
    comparison.samples = static_cast<int>(std::min({before_moments.count, after_moments.count, 1e9}));
    comparison.change = *comparison.after / *comparison.before - 1;
    if (comparison.samples < 2) return {};
    return stats::compute_welch_interval(before_moments, after_moments, error_rate / 2) &
           stats::compute_rank_interval(compute_logarithms(before), compute_logarithms(after), error_rate / 2);
  }
  auto log_ratios = compute_logarithms(after);
  const auto baseline = compute_logarithms(before);
  log_ratios.resize(std::min(log_ratios.size(), baseline.size()));
  for (std::size_t i = 0; i < log_ratios.size(); ++i) log_ratios[i] -= baseline[i];
  comparison.samples = static_cast<int>(log_ratios.size());
  comparison.change = std::expm1(stats::compute_median(log_ratios));
  return stats::SequentialPairedTest(look_pair_counts, error_rate)
      .compute_interval(std::move(log_ratios), std::nullopt, design == Design::paired);
}

Comparison compare_metric(Comparison comparison, const Series& before, const Series& after, double threshold,
                          Design design, double error_rate) {
  if (before.empty() || after.empty()) {
    comparison.verdict = before.empty() ? Verdict::skipped : Verdict::failed;
    comparison.detail =
        before.empty() ? "the old side has no value" : "the new side has no value, or one that is not a number";
    return comparison;
  }
  comparison.before = before.compute_median();
  comparison.after = after.compute_median();
  if (*comparison.before <= 0 || *comparison.after <= 0) {
    const bool is_equal = comparison.before == comparison.after;
    const bool is_worse = (comparison.after < comparison.before) == comparison.higher_is_better;
    if (is_equal || *comparison.before > 0)
      comparison.change = is_equal ? 0 : *comparison.after / *comparison.before - 1;
    comparison.verdict = is_equal                                  ? Verdict::unchanged
                         : is_worse && comparison.higher_is_better ? Verdict::failed
                                                                   : Verdict::inconclusive;
    if (!is_equal) comparison.detail = "one side is 0, so there is no ratio to test";
    return comparison;
  }
  const auto interval = estimate_change(before, after, design, error_rate, comparison);
  if (std::isfinite(interval.low) && std::isfinite(interval.high)) {
    const auto to_change = [](double logarithm) { return std::expm1(std::min(logarithm, 50.0)); };
    comparison.interval = {std::min(to_change(interval.low), *comparison.change),
                           std::max(to_change(interval.high), *comparison.change)};
    const double log_change = std::log1p(*comparison.change);
    comparison.detectable =
        to_change(std::abs(log_change - (comparison.higher_is_better ? interval.high : interval.low)));
  }
  if (std::abs(*comparison.change) <= threshold * (1 + 1e-9)) return comparison;
  const bool is_significant = *comparison.change > 0 ? interval.low > 0 : interval.high < 0;
  comparison.verdict = !is_significant         ? Verdict::inconclusive
                       : comparison.is_worse() ? Verdict::regressed
                                               : Verdict::improved;
  return comparison;
}

std::optional<double> find_threshold(const std::string& metric, const Series& series, const Gates& gates) {
  if (const auto named = gates.named.find(metric); named != gates.named.end()) return named->second;
  return series.is_gated ? std::optional(gates.threshold) : std::nullopt;
}

/// A verdict on the whole benchmark, where its metrics cannot be compared.
std::optional<Comparison> compare_status(const std::string& name, const Benchmark* before, const Benchmark* after,
                                         const Gates& gates) {
  const auto& benchmark = after != nullptr && !after->metrics.empty() ? *after : before != nullptr ? *before : *after;
  const auto make_comparison = [&](Verdict verdict, std::optional<std::string> detail) {
    return Comparison{.name = name,
                      .metric = benchmark.metrics.contains("throughput") && !benchmark.metrics.contains("real_time")
                                    ? "throughput"
                                    : "real_time",
                      .threshold = gates.threshold,
                      .verdict = verdict,
                      .detail = std::move(detail)};
  };
  if (after == nullptr) return make_comparison(Verdict::removed, {});
  if (after->failure && (before == nullptr || !before->failure))
    return make_comparison(Verdict::failed, after->failure);
  if (before == nullptr) return make_comparison(Verdict::added, {});
  if (before->failure)
    return make_comparison(Verdict::skipped,
                           after->failure ? "failed on both sides: " + *after->failure : "failed on the old side");
  if (after->skipped || before->skipped)
    return make_comparison(Verdict::skipped, after->skipped ? *after->skipped : "skipped on the old side");
  return std::nullopt;
}

const Benchmark* find_benchmark(const Results& results, const std::string& name) {
  const auto found = results.benchmarks.find(name);
  return found != results.benchmarks.end() ? &found->second : nullptr;
}

std::string get_display_name(const Results& results, const std::string& name) {
  return results.benchmarks.at(name).is_command ? redact_command_text(name) : name;
}

bool is_latency(const std::string& metric) {
  const auto lower_case = to_lower_case(metric);
  const auto digit_index = lower_case.find_first_of("0123456789");
  return lower_case.find("latenc") != std::string::npos || lower_case.find("time") != std::string::npos ||
         (digit_index != std::string::npos && digit_index > 0 && lower_case[digit_index - 1] == 'p');
}

}  // namespace

std::vector<Comparison> compare_results(const Results& before, const Results& after, const Gates& gates,
                                        Design design) {
  std::vector<Comparison> comparisons;
  std::vector<std::tuple<Comparison, const Series*, const Series*>> pending;
  std::set<std::string> metrics;
  double gated_benchmark_count = 0;
  for (const auto& name : before.names) {
    const auto* new_benchmark = find_benchmark(after, name);
    if (const auto status_comparison = compare_status(name, &before.benchmarks.at(name), new_benchmark, gates)) {
      comparisons.push_back(*status_comparison);
      continue;
    }
    bool has_gated_metric = false;
    for (const auto& [metric, series] : before.benchmarks.at(name).metrics) {
      const auto threshold = find_threshold(*metrics.insert(metric).first, series, gates);
      const Comparison comparison{.name = name,
                                  .metric = metric,
                                  .unit = series.unit,
                                  .higher_is_better = series.higher_is_better,
                                  .threshold = threshold};
      if (!threshold && !is_latency(metric)) continue;
      if (new_benchmark->metrics.contains(metric))
        pending.emplace_back(comparison, &series, &new_benchmark->metrics.at(metric));
      if (!new_benchmark->metrics.contains(metric)) comparisons.emplace_back(comparison).verdict = Verdict::removed;
      has_gated_metric = has_gated_metric || threshold;
    }
    gated_benchmark_count += has_gated_metric ? 1 : 0;
  }
  const bool has_common_benchmark = std::ranges::any_of(
      comparisons, [](const Comparison& comparison) { return comparison.verdict != Verdict::removed; });
  if (pending.empty() && !has_common_benchmark) {
    const auto get_first_name = [](const Results& side) {
      return side.names.empty() ? "none" : get_display_name(side, side.names.front());
    };
    throw InputError(
        fmt::format("the two sides have no benchmark with a time or a rate in common: their first names are {} and {}",
                    get_first_name(before), get_first_name(after)));
  }
  for (const auto& [metric, threshold] : gates.named) {
    if (!pending.empty() && !metrics.contains(metric))
      throw InputError(
          fmt::format("--gate {}: no such metric; there are {}", metric, join({metrics.begin(), metrics.end()}, ", ")));
  }
  // A benchmark's time and its rates are correlated, so they count as one test.
  const double test_count = std::max(1.0, gated_benchmark_count) * static_cast<double>(1 + gates.named.size());
  const double error_rate =
      (design == Design::unpaired ? unpaired_false_positive_rate : false_positive_rate) / test_count;
  for (const auto& [comparison, old_series, new_series] : pending) {
    comparisons.push_back(compare_metric(comparison, *old_series, *new_series,
                                         comparison.threshold.value_or(gates.threshold), design, error_rate));
  }
  for (const auto& name : after.names) {
    if (!before.benchmarks.contains(name))
      comparisons.push_back(*compare_status(name, nullptr, &after.benchmarks.at(name), gates));
  }
  for (auto& comparison : comparisons)
    comparison.name = get_display_name(after.benchmarks.contains(comparison.name) ? after : before, comparison.name);
  std::ranges::stable_sort(comparisons, {}, &Comparison::verdict);
  return comparisons;
}

bool is_undecided(const Comparison& comparison) {
  if (!comparison.threshold || comparison.samples == 0) return false;
  if (!comparison.interval) return true;
  const double sign = comparison.higher_is_better ? -1 : 1;
  const auto [best, worst] = std::minmax({sign * comparison.interval->low, sign * comparison.interval->high});
  // A confirmed change near the threshold gets some more pairs, so that its estimate falls on the correct side.
  if (comparison.verdict == Verdict::regressed) return best < *comparison.threshold / 2 && comparison.samples < 30;
  // The interval is far wider than a 95% one. Half its margin in the worse direction is still about two standard
  // errors.
  return (sign * *comparison.change + worst) / 2 > *comparison.threshold ||
         (comparison.verdict == Verdict::inconclusive && comparison.samples < 30);
}

std::vector<std::string> list_comparability_warnings(const Results& before, const Results& after, Design design) {
  std::vector<std::string> notes;
  for (const auto& [key, value] : before.context) {
    const auto other = after.context.find(key);
    if (other != after.context.end() && other->second != value) {
      notes.push_back(
          fmt::format("The machines or build types differ: {} was {} and is now {}.", key, value, other->second));
    }
  }
  if (design == Design::unpaired && std::min(before.run_count, after.run_count) < 2) {
    notes.emplace_back(
        "One run for each side cannot estimate the variance between runs, so these intervals may be too narrow. Use "
        "compare --run, "
        "or a directory of runs for each side.");
  }
  return notes;
}

}  // namespace pooltune::compare
