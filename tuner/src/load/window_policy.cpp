#include "load/window_policy.hpp"

#include <algorithm>
#include <cmath>

namespace pooltune::load {
namespace {

using namespace std::chrono_literals;

/// A window ends between its minimum and its maximum, once the relative standard error is below `target_error`.
struct WindowLimits {
  double target_error;
  Seconds warm_up;
  Seconds min_window;
  Seconds max_window;
  double max_task_times;    ///< the maximum for long tasks
  double max_budget_share;  ///< of the remaining time
};

/// A slice has a fixed length, since repeating it in other rounds cancels drift and lengthening it does not. 100 ms is
/// the period in which Linux throttles CPUs and disks, so a shorter slice would hold an uneven share of the stalls. A
/// probe feeds only the formula, which the later trials check.
const WindowLimits& get_window_limits(const TrialOptions& options) {
  static constexpr WindowLimits trial{0.006, 40ms, 200ms, 700ms, 40, 0.125};
  static constexpr WindowLimits probe{0.016, 25ms, 100ms, 240ms, 12, 0.25};
  static constexpr WindowLimits slice{0, 8ms, 100ms, 100ms, 4, 0.25};
  return options.is_slice ? slice : options.is_probe ? probe : trial;
}

constexpr Seconds min_slice = 12.5ms;
constexpr Seconds window_cap = 30s;  ///< unless the minimum batch count takes longer
constexpr double min_batch_count = 4;
/// Threads start together, and take a few tasks each to desynchronize.
constexpr double min_task_times = 4;

}  // namespace

WindowPolicy::WindowPolicy(const TrialOptions& options, std::size_t thread_count, std::optional<Seconds> quota_period)
    : options_(options), thread_count_(static_cast<double>(thread_count)), quota_period_(quota_period) {}

bool WindowPolicy::is_warm(Seconds elapsed, double completed_count) const {
  if (options_.duration && elapsed >= *options_.duration) return true;
  return completed_count >= thread_count_ &&
         elapsed >= (quota_period_ && !options_.is_probe ? *quota_period_ : get_window_limits(options_).warm_up);
}

Window WindowPolicy::plan_window(Clock::time_point now, Seconds warm_up, double completed_count) {
  task_time_ = warm_up * thread_count_ / std::max(completed_count, 1.0);
  Seconds slice = std::max({min_slice, task_time_ / thread_count_, task_time_ / 2});
  // Under a quota, throughput is the same in every period, so a slice needs only two.
  const double min_count = options_.is_slice && quota_period_ ? 2 : min_batch_count;
  const auto count_slices = [&](Seconds span, Seconds length) {
    return static_cast<std::size_t>(std::clamp<double>(std::round(span / length), min_count, Window::max_slice_count));
  };
  if (options_.duration) {
    min_slice_count_ = max_slice_count_ =
        count_slices(*options_.duration, std::max(slice, quota_period_.value_or(slice)));
    return {now, to_ticks(*options_.duration / max_slice_count_)};
  }
  // A slice that ends inside a quota period would hold an uneven share of the throttled time.
  if (quota_period_) slice = *quota_period_ * std::ceil(slice / *quota_period_);
  const auto& limits = get_window_limits(options_);
  const Seconds budget_share = Seconds(options_.deadline - now) * limits.max_budget_share;
  const auto min_window = std::clamp<Seconds>(min_task_times * task_time_, limits.min_window, window_cap);
  const auto max_window = std::clamp<Seconds>(limits.max_task_times * task_time_, limits.max_window, window_cap);
  min_slice_count_ = count_slices(std::min(min_window, budget_share), slice);
  max_slice_count_ = std::max(min_slice_count_, count_slices(std::min(max_window, budget_share), slice));
  return {now, to_ticks(slice)};
}

Seconds WindowPolicy::get_boundary_timeout() const {
  const Seconds timeout = 1.5 * task_time_ + quota_period_.value_or(0s) + 10ms;
  return std::min(timeout, options_.duration.value_or(timeout));
}

bool WindowPolicy::is_precise(std::size_t slice_count, const stats::Estimate& throughput) const {
  const double target_error = get_window_limits(options_).target_error;
  return !options_.duration && slice_count >= min_slice_count_ && throughput.mean > 0 &&
         throughput.standard_error <= target_error * throughput.mean;
}

ThroughputResult WindowPolicy::measure_window(std::span<const CompletionCounter* const> counters, const Window& window,
                                              const std::function<void()>& poll) const {
  stats::Estimate throughput;
  std::size_t slice_count = 0;
  while (!is_precise(slice_count, throughput) && slice_count < max_slice_count_) {
    if (slice_count >= 3 && Clock::now() + 10ms >= options_.deadline) break;
    if (Clock::now() >= options_.deadline) throw DeadlineExceeded();
    poll();
    // A slice is final once its tasks have all completed, or the boundary timeout has passed.
    std::size_t boundary_count = Window::max_slice_count + 1;
    for (const auto* counter : counters) boundary_count = std::min(boundary_count, counter->get_boundary_count());
    const double timed_out_count = (Clock::now() - window.start - get_boundary_timeout()) / window.slice;
    const auto final_count =
        std::min(max_slice_count_,
                 static_cast<std::size_t>(std::max({0.0, static_cast<double>(boundary_count) - 1, timed_out_count})));
    if (final_count <= slice_count) continue;
    slice_count = final_count;
    throughput = estimate_throughput(counters, window, slice_count);
  }
  if (throughput.mean <= 0) {
    throw MeasurementError("no task finished in " + format_time(Clock::now() - window.start) +
                           "; allow a longer --duration");
  }
  return {throughput.mean,
          {Range<double>{std::max(0.0, throughput.mean - throughput.margin), throughput.mean + throughput.margin},
           throughput.standard_error, is_precise(slice_count, throughput) ? WindowEnd::precision : WindowEnd::time}};
}

}  // namespace pooltune::load
