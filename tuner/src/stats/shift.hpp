// Confidence intervals for the location shift between samples. Each bound is wrong with probability at most `tail`.
#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "stats/estimate.hpp"

namespace pooltune::stats {

struct Interval {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();

  /// The intersection. Each operand must have been computed with half of `tail`.
  Interval operator&(const Interval& other) const { return {std::max(low, other.low), std::min(high, other.high)}; }
};

/// For the median, from the sign test, which assumes nothing about the distribution. It has no bounds until there
/// are about log2(1 / tail) values.
Interval compute_median_interval(std::vector<double> values, double tail);
/// For the mean, from Student's t.
Interval compute_mean_interval(const Moments& sample, double tail);
/// For `after` minus `before`, from Welch's t.
Interval compute_welch_interval(const Moments& before, const Moments& after, double tail);
/// For `after` minus `before`, from the Mann-Whitney test, which is robust to outliers.
Interval compute_rank_interval(std::span<const double> before, std::span<const double> after, double tail);

}  // namespace pooltune::stats
