#pragma once

#include <optional>

#include "domain/measurement.hpp"
#include "load/trial_options.hpp"
#include "system/host_monitor.hpp"
#include "system/subprocess.hpp"
#include "workload/http.hpp"

namespace pooltune::load {

struct HttpLoad {
  workload::HttpRequest request;
  std::size_t connection_count = 1;  ///< of the closed loop
  Seconds response_timeout{};
  std::optional<Load> open_loop{};
};

/// Keeps every connection busy until throughput is steady. It then measures the same closed loop, or the open loop if
/// there is one. Throws MeasurementError, DeadlineExceeded, and whatever `options.on_poll` throws.
MeasurementData run_http_load(const HttpLoad& load, system::Subprocess& server, const TrialOptions& options,
                              const system::HostMonitor& host);

}  // namespace pooltune::load
