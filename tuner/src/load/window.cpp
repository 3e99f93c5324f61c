#include "load/window.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace pooltune::load {

bool CompletionCounter::record_boundaries(Clock::time_point now, const Window& window) {
  const auto first = boundary_count_.load(std::memory_order_relaxed);
  const auto previous = last_completion_.load(std::memory_order_relaxed);
  auto index = first;
  for (; index < boundary_counts_.size() && window.get_boundary(index) <= now; ++index) {
    const double fraction = now > previous ? Seconds(window.get_boundary(index) - previous) / (now - previous) : 0;
    boundary_counts_[index] = static_cast<double>(get_count()) + std::max(0.0, fraction);
  }
  boundary_count_.store(index, std::memory_order_release);
  next_boundary_ = index < boundary_counts_.size() ? window.get_boundary(index) : Clock::time_point::max();
  return index > first;
}

double CompletionCounter::get_count_at(const Window& window, std::size_t boundary, Clock::time_point now) const {
  const auto started = last_completion_.load(std::memory_order_relaxed);
  const auto count = get_count();  // read first: after the check, it could include tasks from beyond the boundary
  if (boundary < get_boundary_count()) return boundary_counts_[boundary];
  const auto time = window.get_boundary(boundary);
  // A thread that has completed nothing in the window contributes nothing to it.
  if (get_boundary_count() == 0 || time <= started) return static_cast<double>(count);
  return static_cast<double>(count) + Seconds(time - started) / (1.5 * Seconds(std::max(now, time) - started));
}

stats::Estimate estimate_throughput(std::span<const CompletionCounter* const> counters, const Window& window,
                                    std::size_t slice_count, Clock::time_point now) {
  const auto compute_rate = [&](std::size_t from, std::size_t to) {
    double count = 0;
    for (const auto* counter : counters)
      count += counter->get_count_at(window, to, now) - counter->get_count_at(window, from, now);
    return count / Seconds(window.get_boundary(to) - window.get_boundary(from)).count();
  };
  // Few long batches rather than many short ones: adjacent slices share tasks, and so are not independent.
  const auto batch_count = std::min<std::size_t>(slice_count, 6);
  std::vector<double> rates;
  for (std::size_t batch = 0; batch < batch_count; ++batch)
    rates.push_back(compute_rate(slice_count * batch / batch_count, slice_count * (batch + 1) / batch_count));
  auto estimate = stats::estimate_mean(rates);
  estimate.mean = compute_rate(0, slice_count);
  if (estimate.mean <= 0) return {};

  // Spreading a task over its duration smooths the batches, in proportion to the ratio of task time to batch time.
  const double task_time = static_cast<double>(counters.size()) / estimate.mean;
  const double batch_time =
      Seconds(window.get_boundary(slice_count) - window.start).count() / static_cast<double>(batch_count);
  const double smoothing = std::sqrt(1 + 2 * task_time / batch_time);
  estimate.standard_error *= smoothing;
  estimate.margin *= smoothing;
  return estimate;
}

}  // namespace pooltune::load
