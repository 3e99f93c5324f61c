#pragma once

#include <map>
#include <optional>
#include <vector>

#include "search/curve.hpp"
#include "search/search_space.hpp"
#include "stats/paired_test.hpp"

namespace pooltune::search {

/// The test of one candidate, on rounds that ran after it was chosen. It must reach 92% of every rival, which are sizes
/// that could be the peak, and the decisive size must stay under 98% of the best. A wrong candidate is verified only if
/// the comparison that is false passes, so the comparisons need no correction for their number.
class Confirmation {
 public:
  /// `attempt` counts the candidates that reached a look before, from 0. Each gets a smaller share of the error rate.
  Confirmation(int candidate, const SearchSpace& space, bool is_relative, int attempt);

  int get_candidate() const noexcept { return candidate_; }
  /// The size that is run to show that the candidate is not oversized. Absent if none is needed, or none is allowed.
  std::optional<int> get_lower_size() const noexcept { return lower_size_; }
  /// An allowed size can show that the candidate is not oversized.
  bool is_testable(const Curve& curve) const;

  /// The sizes of the next round: the candidate, the lower size, the likeliest peak and every rival still undecided.
  std::vector<int> plan_round(const Curve& curve);
  /// `scores` has the log score of each size of the round whose trial was reliable.
  void add_round(const std::map<int, double>& scores, stats::PriorVariance noise);

  bool has_reached_look() const noexcept { return has_reached_look_; }
  bool has_passed(const Curve& curve) const;
  /// Of the candidate's log share of the peak.
  stats::Interval get_share_interval() const;

 private:
  struct Comparison {
    std::vector<double> log_ratios;
    stats::Interval interval;  ///< the intersection over its looks
  };

  std::vector<int> list_rivals(const Curve& curve) const;
  bool is_rival_beaten(int size) const;
  void add_pair(Comparison& comparison, double log_ratio, stats::PriorVariance noise);

  int candidate_;
  int decisive_size_;
  bool is_relative_;
  stats::SequentialPairedTest test_;

  std::optional<int> lower_size_;
  double lower_offset_ = 0;           ///< Little's law: the most that the decisive size can score above the lower size
  int reference_size_ = 0;            ///< of the present round
  std::map<int, Comparison> rivals_;  ///< the candidate over each; size 0 stands for an absolute reference
  Comparison lower_;                  ///< the lower size over the reference
  bool has_reached_look_ = false;
};

}  // namespace pooltune::search
