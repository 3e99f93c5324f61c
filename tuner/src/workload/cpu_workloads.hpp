#pragma once

#include <cstddef>

#include "workload/workload.hpp"

namespace pooltune::workload {

/// Hashes 1 MiB that stays in the cache.
Workload make_hash_workload();
/// Multiplies two 96 by 96 matrices of doubles.
Workload make_matrix_workload();
/// Sums 4 MiB of a shared buffer of `bytes`, which should be several times the largest cache.
Workload make_memory_scan_workload(std::size_t bytes);

}  // namespace pooltune::workload
