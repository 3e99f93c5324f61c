#pragma once

#include <span>

#include "domain/measurement.hpp"
#include "domain/recommendation.hpp"
#include "search/cpu_budget.hpp"

namespace pooltune::search {

struct Diagnosis {
  Bottleneck bottleneck = Bottleneck::unknown;
  bool saturates_one_cpu = false;
  std::optional<double> cpus_used{};
};

/// Names what limits throughput only on evidence. `summaries` has one measurement for each size, in ascending order,
/// and `sufficient` those that reach 95% of the peak, of which there is at least one.
Diagnosis diagnose_bottleneck(std::span<const Measurement> summaries, std::span<const Measurement> sufficient,
                              const CpuBudget& budget);

}  // namespace pooltune::search
