#include "search/cpu_budget.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"

namespace pooltune::search {

CpuBudget make_cpu_budget(const Topology& topology, std::optional<double> cpus, double utilization) {
  CpuBudget budget;
  budget.available = topology.effective_cpus.value_or(1);
  if (cpus && *cpus > budget.available * 1.001) {
    throw InputError(fmt::format("--cpus {}: this process has only {}, so more cannot be measured here", *cpus,
                                 format_count(budget.available, "CPU")));
  }
  budget.target = cpus.value_or(budget.available) * utilization;
  budget.quota_binds = topology.cpu_quota && topology.cpu_quota < topology.hardware_threads;
  return budget;
}

}  // namespace pooltune::search
