#pragma once

#include "search/cpu_budget.hpp"
#include "search/size_search.hpp"

namespace pooltune::search {

/// Searches for the right size for peak throughput, and describes the curve and its bottleneck.
Recommendation find_peak_size(const SearchSpace& space, const CpuBudget& budget, std::vector<Observation> observations,
                              std::uint64_t seed, const RunTrial& run_trial);

}  // namespace pooltune::search
