#pragma once

#include <optional>
#include <string_view>

#include "base/files.hpp"
#include "domain/topology.hpp"

namespace pooltune::system {

/// Fills in the CPU quota, the CPU weight and the memory of `process`, from the files under `root`.
void read_limits(const Path& root, std::string_view process, Topology& topology);

/// The maximum thread count of this process: the lowest of RLIMIT_NPROC, `pids.max` and `kernel.threads-max`.
std::optional<double> read_thread_limit();

}  // namespace pooltune::system
