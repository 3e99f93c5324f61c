#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "domain/measurement.hpp"
#include "system/host_monitor.hpp"

namespace pooltune::target {

/// Decides whether other processes or the hypervisor took CPU time that a trial needed.
class InterferenceDetector {
 public:
  explicit InterferenceDetector(const system::HostMonitor& host) : host_(host) {}

  bool is_disturbed(const MeasurementData& trial) const;

  /// The name and pid of the process that used the most CPU time since the previous call.
  std::optional<std::string> find_busiest_process();

  /// A task may keep another process busy, such as a local database, whose CPU use then stops with the work. This calls
  /// `pause_work` and watches for 150 ms, unless it found such a server within the last 2 s.
  bool is_server_activity(const MeasurementData& trial, const std::function<void()>& pause_work);

 private:
  const system::HostMonitor& host_;
  std::map<pid_t, Seconds> cpu_by_process_;
  Clock::time_point server_seen_until_{};
};

/// The trial with other processes' CPU use counted as that of a server which the tasks call.
MeasurementData attribute_server_cpu(MeasurementData trial);

}  // namespace pooltune::target
