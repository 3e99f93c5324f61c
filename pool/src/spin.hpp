#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <thread>

#include "pool/deadline.hpp"

namespace pool::detail {

inline constexpr std::size_t cache_line_size = 64;
/// The adjacent-line prefetcher loads cache lines in pairs, so data written by different threads is aligned to two
/// lines to avoid false sharing.
inline constexpr std::size_t destructive_interference_size = 2 * cache_line_size;

/// Spinning is cheaper than blocking only if the wait is shorter than a futex sleep and wake-up, which take 7 to 25 us.
inline constexpr std::chrono::microseconds max_spin_duration{25};

inline void cpu_relax() noexcept {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb" ::: "memory");
#endif
}

/// Polls `is_done` until `deadline`. The bound is a time instead of an iteration count, because a pause instruction
/// takes 3 to 50 ns depending on the processor.
template <class Predicate>
bool spin_until(Clock::time_point deadline, Predicate&& is_done) {
  do {
    if (is_done()) return true;
    cpu_relax();
  } while (Clock::now() < deadline);
  return false;
}

inline void spin_for(std::chrono::nanoseconds duration) {
  spin_until(Clock::now() + duration, [] { return false; });
}

/// Waits for a thread that is a few instructions from making `is_done` true, but may have been preempted. Spins, then
/// yields, then sleeps: a yield never schedules a thread of lower real-time priority.
template <class Predicate>
void wait_with_backoff(Predicate&& is_done) {
  if (spin_until(Clock::now() + std::chrono::microseconds(2), is_done)) return;
  for (int attempt = 0; !is_done(); ++attempt) {
    if (attempt < 4) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  }
}

/// A mutex for critical sections of a few dozen nanoseconds. A contending thread backs off before it blocks, so that
/// the owner can relock repeatedly with the data in its cache and neither thread enters the kernel.
class AdaptiveMutex {
 public:
  void lock() {
    for (int attempt = 0; attempt < 4; ++attempt) {
      if (mutex_.try_lock()) return;
      spin_for(std::chrono::microseconds(3));
    }
    mutex_.lock();
  }
  void unlock() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

}  // namespace pool::detail
