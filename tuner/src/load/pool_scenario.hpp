#pragma once

#include <vector>

#include "domain/measurement.hpp"
#include "load/trial_options.hpp"
#include "pool/options.hpp"
#include "system/host_monitor.hpp"
#include "workload/workload.hpp"

namespace pooltune::load {

/// One class of task in an open-loop trial.
struct TaskStream {
  workload::Workload workload;
  double share = 1;  ///< of the arrivals
  std::size_t pool_index = 0;
  int priority = 0;
};

/// Task streams, and the pools in this process that run them together. With no pools, each task gets its own thread.
struct PoolScenario {
  std::vector<TaskStream> streams;
  std::vector<pool::Options> pools;
};

/// Throws as `run_open_loop` does, and std::system_error if a thread cannot be created.
MeasurementData run_pool_scenario(const PoolScenario& scenario, Load load, const TrialOptions& options,
                                  const system::HostMonitor& host);

}  // namespace pooltune::load
