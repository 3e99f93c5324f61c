#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>

#include "base/units.hpp"
#include "stats/estimate.hpp"

namespace pooltune::load {

/// The measured part of a trial, divided into equal slices.
struct Window {
  static constexpr std::size_t max_slice_count = 100;

  Clock::time_point get_boundary(std::size_t index) const { return start + slice * static_cast<Clock::rep>(index); }

  Clock::time_point start;
  Clock::duration slice;
};

/// One thread's completed tasks at each slice boundary. A task that spans a boundary counts in proportion, so a window
/// of a few dozen tasks gives throughput to a fraction of a percent. One thread writes, and another may read.
class CompletionCounter {
 public:
  void start_counting(Clock::time_point now) { last_completion_.store(now, std::memory_order_relaxed); }

  /// Before each new window.
  void reset_boundaries() {
    boundary_count_.store(0, std::memory_order_relaxed);
    next_boundary_ = Clock::time_point::min();
  }

  /// Returns true if the task crossed a boundary of `window`, which may be null.
  bool record_completion(Clock::time_point now, const Window* window) {
    const bool crossed = window != nullptr && now >= next_boundary_ && record_boundaries(now, *window);
    start_counting(now);
    count_.store(get_count() + 1, std::memory_order_relaxed);
    return crossed;
  }

  std::uint64_t get_count() const noexcept { return count_.load(std::memory_order_relaxed); }
  std::size_t get_boundary_count() const noexcept { return boundary_count_.load(std::memory_order_acquire); }
  /// If the task that spans the boundary is still running at `now`, it is assumed to need half its age again.
  double get_count_at(const Window& window, std::size_t boundary, Clock::time_point now) const;

 private:
  bool record_boundaries(Clock::time_point now, const Window& window);

  std::atomic<std::uint64_t> count_{0};
  std::atomic<std::size_t> boundary_count_{0};
  std::atomic<Clock::time_point> last_completion_{};
  Clock::time_point next_boundary_ = Clock::time_point::min();
  std::array<double, Window::max_slice_count + 1> boundary_counts_;
};

/// Tasks per second over the first `slice_count` slices, with the uncertainty from batch means.
stats::Estimate estimate_throughput(std::span<const CompletionCounter* const> counters, const Window& window,
                                    std::size_t slice_count, Clock::time_point now = Clock::now());

}  // namespace pooltune::load
