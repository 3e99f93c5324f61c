#pragma once

#include <optional>
#include <span>
#include <vector>

#include "domain/measurement.hpp"
#include "search/objective.hpp"
#include "stats/paired_test.hpp"

namespace pooltune::search {

struct Observation {
  Measurement trial;
  int round = 0;
};

/// A logarithm of a score.
struct LogEstimate {
  double mean = 0;
  double error = 0;                ///< the standard error from noise
  double interpolation_error = 0;  ///< 0 at a size that was tried
};

struct CurvePoint {
  int size = 0;
  LogEstimate estimate{};  ///< from this size's own trials
  int trial_count = 0;
  bool has_failed = false;
  bool is_saturated = false;  ///< in most of its trials
};

/// The objective's score against size, estimated from all trials so far with each round's level removed.
class Curve {
 public:
  Curve(std::span<const Observation> observations, const Objective& objective);

  /// In ascending order of size.
  const std::vector<CurvePoint>& get_points() const noexcept { return points_; }
  const CurvePoint* find_point(int size) const;
  /// Some size did not fail. Everything below requires that.
  bool has_result() const noexcept { return best_index_.has_value(); }
  const CurvePoint& get_best_point() const { return points_[*best_index_]; }
  /// What shares are measured against. For throughput it is the peak.
  const LogEstimate& get_reference() const noexcept { return reference_; }
  /// Of one trial's log score.
  double get_noise() const noexcept { return noise_; }
  stats::PriorVariance get_prior_variance() const noexcept { return prior_variance_; }

  /// At any size. Nearby sizes lend their trials as far as the curve is smooth, and gaps are interpolated.
  LogEstimate estimate_score(int size) const;
  double estimate_share(int size) const;
  /// The smallest size that is estimated to reach `share` of the reference.
  std::optional<int> find_crossing(double share) const;
  /// The probability that `size` reaches `share` of the reference.
  double compute_reach_probability(int size, double share) const;

 private:
  void pool_adjacent_sizes();
  LogEstimate estimate_peak() const;

  std::vector<CurvePoint> points_;
  std::vector<LogEstimate> pooled_;  ///< for each point
  std::optional<std::size_t> best_index_;
  LogEstimate reference_;
  double noise_ = 0;
  stats::PriorVariance prior_variance_;
};

}  // namespace pooltune::search
