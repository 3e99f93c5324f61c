#include "stats/estimate.hpp"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace pooltune::stats {

Moments compute_moments(std::span<const double> values) {
  Moments moments{static_cast<double>(values.size())};
  for (const double value : values) moments.mean += value / moments.count;
  for (const double value : values)
    moments.variance += std::pow(value - moments.mean, 2) / std::max(1.0, moments.count - 1);
  return moments;
}

Estimate estimate_mean(std::span<const double> samples) {
  const auto moments = compute_moments(samples);
  if (samples.size() < 2) return {.mean = moments.mean};
  const double standard_error = std::sqrt(moments.variance / moments.count);
  return {moments.mean, standard_error, compute_t95(moments.count - 1) * standard_error};
}

double compute_median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return std::midpoint(samples[(samples.size() - 1) / 2], samples[samples.size() / 2]);
}

double compute_t_quantile(double tail, double degrees_of_freedom) {
  // Without the promotion to long double it is ten times faster.
  using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  return -quantile(boost::math::students_t_distribution<double, Policy>(degrees_of_freedom), tail);
}

double compute_normal_quantile(double probability) { return quantile(boost::math::normal(), probability); }

}  // namespace pooltune::stats
