#pragma once

#include <span>
#include <vector>

namespace pooltune::stats {

/// The summary statistics of a sample. `variance` is the unbiased estimate.
struct Moments {
  double count = 0;
  double mean = 0;
  double variance = 0;
};

Moments compute_moments(std::span<const double> values);

/// The variance within several samples that have different means.
class PooledVariance {
 public:
  void add(const Moments& sample) {
    sum_of_squares_ += sample.variance * (sample.count - 1);
    degrees_of_freedom_ += sample.count - 1;
  }
  /// The variance times 1 + 1 / (degrees of freedom), since few repeats often underestimate it. 0 without repeats.
  double get_inflated_variance() const {
    return degrees_of_freedom_ > 0 ? sum_of_squares_ / degrees_of_freedom_ * (1 + 1 / degrees_of_freedom_) : 0;
  }

 private:
  double sum_of_squares_ = 0;
  double degrees_of_freedom_ = 0;
};

/// A mean of independent samples. From one sample, both uncertainties are 0: they are unknown.
struct Estimate {
  double mean = 0;
  double standard_error = 0;
  double margin = 0;  ///< half the width of the 95% interval
};

/// For both functions, `samples` must not be empty.
Estimate estimate_mean(std::span<const double> samples);
double compute_median(std::vector<double> samples);

/// The value that Student's t exceeds with probability `tail`.
double compute_t_quantile(double tail, double degrees_of_freedom);
/// For a two-sided 95% interval.
inline double compute_t95(double degrees_of_freedom) { return compute_t_quantile(0.025, degrees_of_freedom); }
double compute_normal_quantile(double probability);

}  // namespace pooltune::stats
