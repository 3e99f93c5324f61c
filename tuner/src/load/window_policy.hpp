#pragma once

#include <functional>
#include <optional>
#include <span>

#include "domain/measurement.hpp"
#include "load/trial_options.hpp"
#include "load/window.hpp"

namespace pooltune::load {

struct ThroughputResult {
  double mean = 0;
  ThroughputPrecision precision;
};

/// Chooses the length of a closed-loop trial's warm-up, slices and window from the observed task time.
class WindowPolicy {
 public:
  /// `quota_period` is that of a CPU quota that binds.
  WindowPolicy(const TrialOptions& options, std::size_t thread_count, std::optional<Seconds> quota_period);

  /// Every thread has had time for a task, and a quota's first, unspent period is over.
  bool is_warm(Seconds elapsed, double completed_count) const;

  /// Chooses the slices from the warm-up's duration and task count.
  Window plan_window(Clock::time_point now, Seconds warm_up, double completed_count);

  /// How long after a boundary to wait for the tasks that span it.
  Seconds get_boundary_timeout() const;

  /// Calls `poll`, which takes 5 to 10 ms, until the window has a result. Throws MeasurementError if no task
  /// completed, and DeadlineExceeded.
  ThroughputResult measure_window(std::span<const CompletionCounter* const> counters, const Window& window,
                                  const std::function<void()>& poll) const;

 private:
  bool is_precise(std::size_t slice_count, const stats::Estimate& throughput) const;

  const TrialOptions& options_;
  double thread_count_;
  std::optional<Seconds> quota_period_;
  Seconds task_time_{};
  std::size_t min_slice_count_ = 0;
  std::size_t max_slice_count_ = 0;
};

}  // namespace pooltune::load
