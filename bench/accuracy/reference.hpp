#pragma once

#include <map>
#include <span>

#include "domain/measurement.hpp"

namespace pooltune::accuracy {

/// The curve that methods are scored against: a smooth line through many runs.
class Reference {
 public:
  /// Sizes from `plateau` up are smoothed more widely, so that the luckiest does not set the peak. There must be a run.
  Reference(std::span<const Measurement> runs, int plateau);

  double get_throughput(int size) const;
  double get_share(int size) const { return get_throughput(size) / peak_; }
  int get_knee() const noexcept { return knee_; }
  bool is_right_size(int size) const;
  /// The standard error of one size's throughput, as a fraction.
  double get_error() const noexcept { return error_; }

 private:
  std::map<int, double> curve_;
  double peak_ = 0;
  double error_ = 1;
  int knee_ = 1;
};

}  // namespace pooltune::accuracy
