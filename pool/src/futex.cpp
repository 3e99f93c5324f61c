#include "futex.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <ctime>

namespace pool::detail {

bool futex_wait(const std::atomic<std::uint32_t>& word, std::uint32_t expected, Clock::time_point deadline) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(deadline.time_since_epoch());
  timespec absolute_timeout{};
  absolute_timeout.tv_sec = seconds.count();
  absolute_timeout.tv_nsec = std::chrono::nanoseconds(deadline.time_since_epoch() - seconds).count();
  // FUTEX_WAIT_BITSET takes an absolute timeout on CLOCK_MONOTONIC, the clock of std::chrono::steady_clock.
  return syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, expected,
                 deadline == no_deadline ? nullptr : &absolute_timeout, nullptr, FUTEX_BITSET_MATCH_ANY) == 0 ||
         errno != ETIMEDOUT;
}

void futex_wake(const std::atomic<std::uint32_t>* word) noexcept {
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}

}  // namespace pool::detail
