#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "stats/shift.hpp"

namespace pooltune::stats {

/// A variance that was estimated from other data.
struct PriorVariance {
  double variance = 0;
  double degrees_of_freedom = 0;
};

/// A sequential test on the log-ratios of paired runs. It is analysed only at fixed pair counts, the looks, which share
/// one error rate. So its bounds hold at whichever look the caller stops.
class SequentialPairedTest {
 public:
  /// `looks` are ascending, and must outlive the test. A final analysis at any count takes one further share.
  SequentialPairedTest(std::span<const int> looks, double error_rate)
      : looks_(looks), tail_(error_rate / static_cast<double>(looks.size() + 1)) {}

  bool is_look(std::size_t pair_count) const;

  /// The interval of the typical log-ratio; each bound is wrong at some look with probability at most the error rate.
  ///
  /// With a `prior` variance of one log-ratio, it is Yuen's interval of the 20% trimmed mean, which two pairs can make
  /// narrow. Without one, it is the sign test's, which assumes nothing and needs about 13 pairs; a final analysis with
  /// fewer falls back to Student's t.
  Interval compute_interval(std::vector<double> log_ratios, std::optional<PriorVariance> prior,
                            bool is_final = false) const;

 private:
  std::span<const int> looks_;
  double tail_;
};

}  // namespace pooltune::stats
