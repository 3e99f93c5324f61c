#pragma once

#include <pthread.h>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "pool/task.hpp"

namespace pool::detail {

/// The largest CPU count that a Linux kernel can be configured for (NR_CPUS).
inline constexpr int max_cpu_count = 8192;

/// A thread with a name, a stack size and a CPU affinity, none of which std::thread can set. The destructor joins the
/// thread, or detaches it if called on that thread.
class Thread {
 public:
  Thread() = default;
  /// Throws std::system_error if thread creation fails.
  Thread(std::string name, std::size_t stack_bytes, std::span<const int> cpus, Task body);
  Thread(Thread&& other) noexcept : handle_(std::exchange(other.handle_, std::nullopt)) {}
  Thread& operator=(Thread&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Thread();

 private:
  std::optional<pthread_t> handle_;
};

/// Returns `pool_name-suffix` within Linux's limit of 15 bytes. Truncates `pool_name` at a UTF-8 character boundary.
std::string format_thread_name(std::string_view pool_name, std::string_view suffix);

}  // namespace pool::detail
