#pragma once

#include <optional>

#include "domain/measurement.hpp"
#include "load/saturated_pool.hpp"
#include "load/trial_options.hpp"
#include "system/host_monitor.hpp"

namespace pooltune::load {

/// Keeps a pool saturated and measures it. Between trials the pool keeps running, and it keeps its threads when its
/// size changes, so that a short trial sees no start-up cost. After an exception it must not be used again.
class ClosedLoopGenerator {
 public:
  /// The workload and the monitor must outlive it.
  ClosedLoopGenerator(const workload::Workload& workload, const pool::Options& pool_options,
                      workload::SamplingMethod sampling, const system::HostMonitor& host);

  /// At `size` threads; without it, at as many as the pool's options let it grow to. Throws MeasurementError if a task
  /// throws, std::system_error if a thread cannot be created, DeadlineExceeded, and whatever `options.on_poll` throws.
  MeasurementData run_trial(const TrialOptions& options, std::optional<std::size_t> size = {});

  /// Parks every worker until the next trial.
  void pause_workers(const TrialOptions& options);

 private:
  struct ClockSample {
    system::HostSample host;
    Seconds worker_cpu{};
    Seconds read_duration{};
  };

  void apply_size(const TrialOptions& options, std::optional<std::size_t> size);
  ClockSample sample_clocks() const;
  CpuUsage compute_cpu_usage(const ClockSample& before, const ClockSample& after, double throughput,
                             const TaskCost& cost) const;
  void sleep_and_poll(const TrialOptions& options, Seconds interval) const;
  void wait_until(const TrialOptions& options, const std::function<bool()>& is_done) const;

  const system::HostMonitor& host_;
  const std::optional<Seconds> quota_period_;
  SaturatedPool pool_;
};

}  // namespace pooltune::load
