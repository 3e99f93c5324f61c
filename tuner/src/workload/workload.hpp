#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "domain/task_shape.hpp"

namespace pooltune::workload {

/// How a task with variable times samples them. All three give the same distribution.
enum class SamplingMethod {
  even,         ///< a low-discrepancy sequence, so a few dozen samples give the mean; for a single thread
  stratified,   ///< random order within blocks that each cover the distribution; reduces variance
  independent,  ///< as queueing theory assumes; for latency under an arrival rate
};

struct ThreadContext {
  std::stop_token stop;  ///< requested when the trial ends: a long task should return early
  SamplingMethod sampling = SamplingMethod::independent;
};

/// Runs one task. It throws if the task fails.
using TaskFunction = std::function<void()>;

struct Workload {
  std::string name;
  /// Called once on each worker, outside the measured window. What the task captures is destroyed on that worker.
  std::function<TaskFunction(const ThreadContext&)> make_task;
  std::vector<std::string> notes{};
  std::optional<TaskShape> shape{};    ///< present for a described task
  bool calls_external_server = false;  ///< which may run on this machine
};

}  // namespace pooltune::workload
