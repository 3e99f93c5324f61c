#pragma once

#include <optional>

#include "system/host_monitor.hpp"
#include "target/metric_parser.hpp"
#include "target/program_launcher.hpp"
#include "target/target.hpp"

namespace pooltune::target {

/// How a run is scored. Without a metric, by its wall time.
struct Scoring {
  std::optional<MetricParser> metric;
  bool lower_is_better = false;
};

/// A command that runs to completion in each trial. Its throughput is the score, or the inverse where lower is better.
class CommandTarget final : public Target {
 public:
  CommandTarget(Program program, Scoring scoring, const Topology& topology);

 private:
  MeasurementData run_trial(const Configuration& configuration, const load::TrialOptions& options) override;
  MeasurementData measure_run(system::Subprocess& process, const load::TrialOptions& options);
  Seconds choose_timeout(Seconds remaining_budget) const;
  double read_score(const system::Subprocess& process, const load::TrialOptions& options);

  Program program_;
  Scoring scoring_;
  system::HostMonitor host_;
  std::optional<Seconds> longest_success_;
};

}  // namespace pooltune::target
