#pragma once

#include <cstdint>
#include <vector>

#include "base/files.hpp"
#include "base/units.hpp"
#include "domain/measurement.hpp"
#include "domain/topology.hpp"

namespace pooltune::system {

/// Cumulative counters for the allowed CPUs, this process and its CPU quota.
struct HostSample {
  Clock::time_point time{};
  Seconds own_cpu{};
  Seconds busy{};  ///< in user or kernel code, by tick counts
  Seconds idle{};
  Seconds steal{};
  double period_count = 0;
  double throttled_period_count = 0;
};

/// Reads the machine's CPU and memory use around a trial.
class HostMonitor {
 public:
  explicit HostMonitor(Topology topology);

  const Topology& get_topology() const noexcept { return topology_; }
  HostSample take_sample() const;

  /// Other processes' CPU use, steal and throttling between two samples. `child_cpu` is the CPU time of the trial's own
  /// child processes. It leaves `disturbed` unset.
  HostActivity compute_activity(const HostSample& from, const HostSample& to, Seconds child_cpu = {}) const;

  /// The bytes that a trial may use: 80% of the cgroup's limit or of the machine's memory, less what others use now.
  double read_memory_limit() const;

 private:
  Topology topology_;
  std::vector<int> sorted_cpus_;
  Path cpu_stat_path_;
};

/// Of this process.
std::uint64_t read_resident_bytes();

}  // namespace pooltune::system
