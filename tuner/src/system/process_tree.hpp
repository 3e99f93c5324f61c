#pragma once

#include <sys/types.h>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/files.hpp"
#include "base/units.hpp"

namespace pooltune::system {

struct Process {
  pid_t pid = 0;
  pid_t parent_pid = 0;
  bool is_zombie = false;
  Seconds cpu{};         ///< of all its threads, exited ones included
  Seconds reaped_cpu{};  ///< of the children that it has waited for
  std::uint64_t resident_bytes = 0;
  int thread_count = 0;
};

std::optional<Process> find_process(pid_t pid);

/// Resident memory with each shared page divided among its users. It takes about 10 ms for each GiB.
std::optional<std::uint64_t> read_proportional_bytes(pid_t pid);

/// The descendants of `root`, without `excluded_pids` and their descendants. Each call scans all of /proc.
std::vector<Process> list_descendants(pid_t root, const std::vector<pid_t>& excluded_pids = {});

/// The numeric entries of a /proc directory.
std::vector<pid_t> list_numeric_entries(const Path& directory);

}  // namespace pooltune::system
