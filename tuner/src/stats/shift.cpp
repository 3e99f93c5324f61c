#include "stats/shift.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <cmath>
#include <span>
#include <vector>

#include "stats/estimate.hpp"

namespace pooltune::stats {

Interval compute_median_interval(std::vector<double> values, double tail) {
  // The number of values below the true median is binomial.
  const boost::math::binomial below_median(static_cast<double>(values.size()), 0.5);
  std::size_t excluded_count = 0;
  while (2 * excluded_count < values.size() && cdf(below_median, static_cast<double>(excluded_count)) <= tail)
    ++excluded_count;
  if (excluded_count == 0) return {};
  std::ranges::sort(values);
  return {values[excluded_count - 1], values[values.size() - excluded_count]};
}

Interval compute_mean_interval(const Moments& sample, double tail) {
  if (sample.count < 2) return {};
  const double margin = compute_t_quantile(tail, sample.count - 1) * std::sqrt(sample.variance / sample.count);
  return {sample.mean - margin, sample.mean + margin};
}

Interval compute_welch_interval(const Moments& before, const Moments& after, double tail) {
  if (before.count < 2 || after.count < 2) return {};
  // The variances of the two means. The epsilon keeps the degrees of freedom finite for constant samples.
  const double before_variance = before.variance / before.count + 1e-24;
  const double after_variance = after.variance / after.count + 1e-24;
  const double degrees_of_freedom =
      std::pow(before_variance + after_variance, 2) /
      (before_variance * before_variance / (before.count - 1) + after_variance * after_variance / (after.count - 1));
  const double margin =
      compute_t_quantile(tail, std::floor(degrees_of_freedom + 1e-9)) * std::sqrt(before_variance + after_variance);
  return {after.mean - before.mean - margin, after.mean - before.mean + margin};
}

Interval compute_rank_interval(std::span<const double> before, std::span<const double> after, double tail) {
  // The cost is the product of the two counts, so each sample is subsampled evenly to at most 200 values.
  const auto compute_stride = [](std::span<const double> values) { return values.size() / 200 + 1; };
  const auto count_subsample = [&](std::span<const double> values) {
    return std::ceil(static_cast<double>(values.size()) / static_cast<double>(compute_stride(values)));
  };
  const double pair_count = count_subsample(before) * count_subsample(after);
  const double excluded_count =
      std::floor(pair_count / 2 - 0.5 +
                 compute_normal_quantile(tail) *
                     std::sqrt(pair_count * (count_subsample(before) + count_subsample(after) + 1) / 12));
  if (excluded_count < 0) return {};
  std::vector<double> differences;
  for (std::size_t i = 0; i < before.size(); i += compute_stride(before)) {
    for (std::size_t j = 0; j < after.size(); j += compute_stride(after)) differences.push_back(after[j] - before[i]);
  }
  std::ranges::sort(differences);
  const auto index = static_cast<std::size_t>(excluded_count);
  return {differences[index], differences[differences.size() - 1 - index]};
}

}  // namespace pooltune::stats
