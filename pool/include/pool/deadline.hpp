#pragma once

#include <chrono>

namespace pool {

using Clock = std::chrono::steady_clock;

namespace detail {

inline constexpr Clock::time_point no_deadline = Clock::time_point::max();

/// Returns `start_time + delay`, or `no_deadline` if `delay` is too large for the clock, such as `hours::max()`.
template <class Rep, class Period>
Clock::time_point compute_deadline(std::chrono::duration<Rep, Period> delay,
                                   Clock::time_point start_time = Clock::now()) {
  using FloatDuration = std::chrono::duration<double>;
  if (delay <= delay.zero()) return start_time;
  return FloatDuration(delay) >= FloatDuration(no_deadline - start_time) / 2
             ? no_deadline
             : start_time + std::chrono::ceil<Clock::duration>(delay);
}

}  // namespace detail
}  // namespace pool
