#pragma once

#include <map>
#include <memory>
#include <vector>

#include "load/closed_loop.hpp"
#include "load/pool_scenario.hpp"
#include "system/host_monitor.hpp"
#include "target/target.hpp"
#include "workload/workload.hpp"

namespace pooltune::target {

/// A share of long tasks among the others. A long task is `factor` of the workload's tasks in sequence.
struct LongTasks {
  /// The mean task, as a multiple of a short one.
  double get_mean_factor() const { return 1 - share + share * factor; }

  double share = 0;
  int factor = 20;
};

/// One workload on pools in this process. Layout::separate_pools runs `named_pools` together, each with an equal share
/// of the load; without those, it divides the threads between the short and the long tasks.
class PoolTarget final : public Target {
 public:
  PoolTarget(workload::Workload workload, const Topology& topology, LongTasks long_tasks = {},
             std::vector<Configuration> named_pools = {});

  void pause_work(const load::TrialOptions& options) override;

 private:
  MeasurementData run_trial(const Configuration& configuration, const load::TrialOptions& options) override;
  MeasurementData run_saturated(const Configuration& configuration, const load::TrialOptions& options);
  MeasurementData run_closed_loop(const workload::Workload& workload, const Configuration& configuration,
                                  const load::TrialOptions& options);
  pool::Options make_pool_options(const Configuration& configuration) const;
  load::PoolScenario make_scenario(const Configuration& configuration) const;
  load::PoolScenario make_named_pools_scenario() const;
  Seconds measure_harness_overhead(Configuration configuration, const load::TrialOptions& options);

  workload::Workload workload_;
  LongTasks long_tasks_;
  std::vector<Configuration> named_pools_;
  system::HostMonitor host_;
  std::map<Configuration, Seconds> harness_overheads_;
  std::unique_ptr<load::ClosedLoopGenerator> slice_generator_;  ///< the running pool of the last slice
};

}  // namespace pooltune::target
