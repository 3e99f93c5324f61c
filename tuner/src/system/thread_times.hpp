#pragma once

#include <optional>
#include <string_view>

#include "base/units.hpp"

namespace pooltune::system {

/// One thread's cumulative counters.
struct ThreadTimes {
  Seconds cpu{};
  std::optional<Seconds> run_queue{};  ///< absent where the kernel keeps no schedstat
  double context_switches = 0;
};

/// Takes about 10 us, so it is for windows and not for tasks.
ThreadTimes read_thread_times();

struct Schedstat {
  Seconds cpu{};
  Seconds run_queue{};
};

/// Absent for a file that is empty, or all zeros as on a kernel with delay accounting off.
std::optional<Schedstat> parse_schedstat(std::string_view text);

}  // namespace pooltune::system
