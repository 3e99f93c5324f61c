#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"

namespace pooltune::profiler {

/// One thread's totals over the sampling period.
struct SampledThread {
  pid_t process = 0;
  pid_t id = 0;
  std::string name;
  Seconds cpu{};
  Seconds run_queue{};
  bool has_run = false;
  // The numbers of samples in which it was sleeping, by what it waited for.
  int blocked = 0;       ///< I/O or a sleep
  int idle = 0;          ///< new work
  int uncertain = 0;     ///< a futex, a pipe or several descriptors: blocked or idle
  int sample_count = 0;  ///< in any state
};

struct ThreadSamples {
  std::vector<SampledThread> threads;
  Seconds duration{};
  int sample_count = 0;
  Seconds process_cpu{};  ///< including threads that exited before they were sampled
  Seconds own_cpu{};
  bool permission_denied = false;  ///< for /proc/PID/task/TID/syscall
  bool process_exited = false;     ///< before the requested duration had elapsed
};

/// Samples every thread of a process, and of its descendants with `include_children`, at random times for `duration`,
/// using about 1% of a CPU. It stops early on an interrupt. Throws InputError if there is no such process.
ThreadSamples sample_threads(pid_t pid, bool include_children, Seconds duration, std::uint64_t seed,
                             const std::function<void()>& on_poll);

enum class SleepKind { none, blocked, idle, uncertain };
/// From the text of /proc/PID/task/TID/syscall. Workers often wait for their tasks on a pipe or an eventfd.
SleepKind classify_sleep(std::string_view syscall, const std::function<bool(int descriptor)>& is_pipe);

}  // namespace pooltune::profiler
