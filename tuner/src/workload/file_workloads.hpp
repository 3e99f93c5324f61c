#pragma once

// Workloads on a 64 MiB temporary file in `directory`. The file is unlinked at once, so it does not outlive a crash.
// Both functions throw InputError if the file cannot be created or written.

#include <cstdint>

#include "base/files.hpp"
#include "workload/workload.hpp"

namespace pooltune::workload {

/// Reads a random 4 KiB block, bypassing the page cache.
Workload make_file_read_workload(const Path& directory, std::uint64_t seed);
/// Writes a random 4 KiB block and calls fdatasync.
Workload make_file_write_workload(const Path& directory, std::uint64_t seed);

}  // namespace pooltune::workload
