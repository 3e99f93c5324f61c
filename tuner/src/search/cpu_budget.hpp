#pragma once

#include <optional>

#include "domain/topology.hpp"

namespace pooltune::search {

/// The CPUs to size for.
struct CpuBudget {
  bool is_below_available() const { return target < available * 0.999; }

  double available = 1;  ///< N
  double target = 1;     ///< B
  bool quota_binds = false;
};

/// `cpus` and `utilization` lower B. Throws InputError if `cpus` is more than the topology has.
CpuBudget make_cpu_budget(const Topology& topology, std::optional<double> cpus, double utilization);

}  // namespace pooltune::search
