#pragma once

#include <cstdint>
#include <stop_token>

#include "base/units.hpp"

namespace pooltune::workload {

/// The calling thread's CPU time so far.
Seconds read_thread_cpu_time();

/// Runs the number of loop iterations that took `time` on a CPU at calibration, which happens once for the process.
/// Spinning until a wall-clock deadline would take no longer on an oversubscribed CPU, and so hide the contention.
///
/// The count is corrected by up to 12% against the thread's CPU clock. A processor's speed drifts by several percent
/// within seconds, which would otherwise be attributed to the pool's size.
void consume_cpu_time(Seconds time, const std::stop_token& stop);
void calibrate_cpu_loop();

/// Makes the optimiser compute a value that nothing reads.
template <class T>
void prevent_optimization(const T& value) {
  asm volatile("" : : "g"(value) : "memory");
}

}  // namespace pooltune::workload
