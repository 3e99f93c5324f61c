#pragma once

#include "system/host_monitor.hpp"
#include "target/program_launcher.hpp"
#include "target/target.hpp"
#include "workload/http.hpp"

namespace pooltune::target {

/// A server that is started, warmed up, loaded over HTTP and stopped in each trial. Without an arrival rate, it keeps
/// more connections busy than the server has threads.
class ServerTarget final : public Target {
 public:
  /// Throws InputError if the URL's port is already open.
  ServerTarget(Program program, workload::HttpRequest request, const Topology& topology);

 private:
  MeasurementData run_trial(const Configuration& configuration, const load::TrialOptions& options) override;

  Program program_;
  workload::HttpRequest request_;
  system::HostMonitor host_;
};

}  // namespace pooltune::target
