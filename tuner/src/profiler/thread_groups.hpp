#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"
#include "domain/thread_group.hpp"
#include "profiler/thread_dumps.hpp"
#include "profiler/thread_sampler.hpp"

namespace pooltune::profiler {

/// A thread's name without its numeric suffix: `http-nio-8080-exec-12` gives `http-nio-8080-exec`.
std::string to_group_name(std::string_view thread);

/// The tasks that one group serves at present.
struct Traffic {
  std::string group{};  ///< empty for the one that uses the most CPU
  std::optional<double> rate{};
  std::optional<Seconds> latency{};  ///< a task's mean time on its thread
};

/// Groups the threads by name, in descending order of CPU use, and divides `cpus` in proportion to that use.
/// Throws InputError if `traffic` names no group.
std::vector<ThreadGroup> group_threads(const ThreadSamples& samples, const ThreadDumps& dumps, pid_t root,
                                       const Traffic& traffic, double cpus, bool throttled);

/// The index of the group that `name` selects: its name, a unique prefix, or the name of one of its threads.
/// Throws InputError, listing the groups.
std::size_t find_group(const std::vector<ThreadGroup>& groups, const std::string& name);

}  // namespace pooltune::profiler
