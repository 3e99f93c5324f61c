#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "pool/deadline.hpp"

namespace pool::detail {

/// Blocks while `word` equals `expected`. Returns false if `deadline` expires; a true result may be a spurious wake-up.
bool futex_wait(const std::atomic<std::uint32_t>& word, std::uint32_t expected, Clock::time_point deadline);

/// Wakes every thread that is blocked on `word`. It never dereferences `word`, which its owner may already have freed.
void futex_wake(const std::atomic<std::uint32_t>* word) noexcept;

/// Returns false if `deadline` expires; a true result may be a spurious wake-up. `no_deadline` uses an untimed wait: a
/// standard library built for glibc before 2.30 converts a deadline to the system clock, where `no_deadline` overflows
/// to a time in the past.
inline bool wait_on_condition(std::condition_variable& condition, std::unique_lock<std::mutex>& lock,
                              Clock::time_point deadline) {
  if (deadline != no_deadline) return condition.wait_until(lock, deadline) == std::cv_status::no_timeout;
  condition.wait(lock);
  return true;
}

}  // namespace pool::detail
