#include "stats/paired_test.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/estimate.hpp"

namespace pooltune::stats {
namespace {

Interval compute_trimmed_interval(std::vector<double> values, PriorVariance prior, double tail) {
  // Sizes differ in their noise, so a prior from other sizes must not outweigh the sample's own spread.
  constexpr double max_prior_degrees = 6;
  constexpr double trimming_inefficiency = 1.15;  // the variance of a 20% trimmed mean over that of the mean
  if (values.size() < 2) return {};
  std::ranges::sort(values);
  const auto trimmed_count = values.size() / 5;
  const auto kept = std::span(values).subspan(trimmed_count, values.size() - 2 * trimmed_count);
  const auto kept_count = static_cast<double>(kept.size());
  const double mean = std::reduce(kept.begin(), kept.end()) / kept_count;
  const double low = kept.front();
  const double high = kept.back();
  for (auto& value : values) value = std::clamp(value, low, high);
  const auto winsorized = compute_moments(values);

  const double prior_degrees = std::min(prior.degrees_of_freedom, max_prior_degrees);
  const double degrees = kept_count - 1 + prior_degrees;
  const double variance = (winsorized.variance * (winsorized.count - 1) / kept_count +
                           prior_degrees * trimming_inefficiency * prior.variance / winsorized.count) /
                          degrees;
  const double margin = compute_t_quantile(tail, degrees) * std::sqrt(variance);
  return {mean - margin, mean + margin};
}

}  // namespace

bool SequentialPairedTest::is_look(std::size_t pair_count) const {
  return std::ranges::binary_search(looks_, static_cast<int>(pair_count));
}

Interval SequentialPairedTest::compute_interval(std::vector<double> log_ratios, std::optional<PriorVariance> prior,
                                                bool is_final) const {
  if (prior) return compute_trimmed_interval(std::move(log_ratios), *prior, tail_);
  const auto interval = compute_median_interval(log_ratios, tail_);
  // A bimodal benchmark invalidates the t test, so that is only a fallback.
  const bool use_t_test = is_final && !std::isfinite(interval.low) && log_ratios.size() >= 3;
  return use_t_test ? compute_mean_interval(compute_moments(log_ratios), tail_) : interval;
}

}  // namespace pooltune::stats
