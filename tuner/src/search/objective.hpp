#pragma once

#include <optional>

#include "domain/goal.hpp"
#include "domain/measurement.hpp"
#include "search/cpu_budget.hpp"

namespace pooltune::search {

/// What a search maximizes. A size is sufficient if its score reaches 95% of the reference score.
class Objective {
 public:
  Objective() = default;
  Objective(const Objective&) = delete;
  Objective& operator=(const Objective&) = delete;
  virtual ~Objective() = default;

  /// Positive, for a trial that did not fail.
  virtual double compute_score(const Measurement& trial) const = 0;
  /// The reference is the best size's score, so scores count only relative to others of the same round.
  virtual bool is_relative() const = 0;
  virtual double compute_reference(double best_score) const = 0;
  /// The trial shows that no larger size can score materially higher.
  virtual bool is_saturated(const Measurement& trial) const = 0;
  /// Interference cannot have changed what the trial says.
  virtual bool is_reliable(const Measurement& trial) const = 0;
};

/// The score is throughput. Under a budget of fewer CPUs than the trial used, it is what that budget would have given.
class PeakThroughput final : public Objective {
 public:
  explicit PeakThroughput(CpuBudget budget) : budget_(budget) {}

  double compute_score(const Measurement& trial) const override;
  bool is_relative() const override { return true; }
  double compute_reference(double best_score) const override { return best_score; }
  bool is_saturated(const Measurement& trial) const override;
  bool is_reliable(const Measurement& trial) const override { return !trial->host.disturbed; }

 private:
  CpuBudget budget_;
};

/// The score falls linearly with queueing delay, as a share of what the task's own time leaves of the latency limit.
/// It is 0.92 where the delay takes all of that, so a verified size meets the goal; and 0.95 where it takes 70%, so a
/// sufficient size has headroom.
class LatencySlo final : public Objective {
 public:
  LatencySlo(Goal goal, CpuBudget budget) : goal_(goal), budget_(budget) {}

  double compute_score(const Measurement& trial) const override;
  bool is_relative() const override { return false; }
  double compute_reference(double best_score) const override;
  bool is_saturated(const Measurement& trial) const override;
  bool is_reliable(const Measurement& trial) const override;

 private:
  Goal goal_;
  CpuBudget budget_;
};

/// The trial was not overloaded, rejected nothing, and stayed within the goal's latency limit.
bool meets_goal(const Measurement& trial, const Goal& goal);

/// It also has the score of a sufficient size.
bool meets_goal_with_headroom(const Measurement& trial, const Goal& goal);

/// A run of a few milliseconds is mostly process start-up, whose CPU use says nothing about the work.
bool has_meaningful_cpu_usage(const Measurement& trial);

}  // namespace pooltune::search
