#pragma once

#include <cstdint>

#include "domain/task_shape.hpp"
#include "workload/workload.hpp"

namespace pooltune::workload {

/// Each task consumes CPU time, holds a lock and sleeps for the times in `shape`.
Workload make_described_workload(const TaskShape& shape, std::uint64_t seed);

}  // namespace pooltune::workload
