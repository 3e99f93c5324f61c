// The syntax of a pool's settings in each output format.
#pragma once

#include <optional>
#include <string>

#include "emit/emit.hpp"

namespace pooltune::emit {

/// A recommendation's settings, with defaults for those that it omits.
struct PoolValues {
  int core = 1;
  int max = 1;
  int queue_capacity = 1;
  int abort_queue_capacity = 1;  ///< for formats in which overflow is an error
  std::string policy;
  int keep_alive_seconds = 60;
  int cpu_count = 1;
  std::optional<int> process_count = 1;  ///< absent if a tuned command does not state it
  int threads_per_process = 1;
};

struct Snippet {
  const char* comment_format;  ///< the format string of a one-line comment
  std::string remark;
  std::string text;
};

/// Throws InputError if the pool's prefix is one that the format cannot set.
Snippet make_thread_snippet(const PoolValues& values, const EmitOptions& options);
Snippet make_hikari_snippet(int connection_count, const EmitOptions& options);

}  // namespace pooltune::emit
