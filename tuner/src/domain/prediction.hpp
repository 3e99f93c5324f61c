#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domain/latency.hpp"
#include "domain/range.hpp"

namespace pooltune {

/// A model's prediction for one configuration.
struct Prediction {
  std::string method;
  double throughput = 0;
  std::optional<double> wait_probability;  ///< that an admitted arrival finds no free thread
  double rejected_fraction = 0;
  std::optional<Latency> latency;  ///< absent where the backlog grows without bound
  bool overloaded = false;
};

struct FitPoint {
  double concurrency = 0;
  double throughput = 0;
};

/// The Universal Scalability Law: X(N) = lambda N / (1 + sigma (N - 1) + kappa N (N - 1)).
struct Fit {
  double sigma = 0;
  double kappa = 0;
  double lambda = 0;
  std::optional<Range<double>> sigma_interval;  ///< 95%
  std::optional<Range<double>> kappa_interval;
  std::optional<Range<double>> lambda_interval;
  std::optional<double> peak_concurrency;  ///< absent where kappa is 0
  std::optional<double> peak_throughput;
  double residual_error = 0;
  bool extrapolates = false;  ///< the peak or the ceiling lies beyond the points
  std::vector<FitPoint> points;
  std::vector<FitPoint> curve;
};

}  // namespace pooltune
