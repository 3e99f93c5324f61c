#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "domain/goal.hpp"
#include "domain/recommendation.hpp"
#include "search/cpu_budget.hpp"
#include "search/objective.hpp"
#include "search/search_space.hpp"

namespace pooltune::search {

/// Runs a pool of `size` under `load`. Returns nothing when the search has to stop.
using RunLoadedTrial = std::function<std::optional<Measurement>(int size, Load load)>;

struct GoalProblem {
  Goal goal{};
  SearchSpace space{};
  CpuBudget budget{};
  double capacity = 0;       ///< a rate that `space.initial_size` threads cannot exceed
  int rate_trial_count = 3;  ///< to spend on the highest rate
};

/// Searches for the size that meets the goal with headroom. It then runs a burst, and searches for the highest rate at
/// which the goal holds. Where no size meets the goal, `size` is absent.
Recommendation find_goal_size(const GoalProblem& problem, std::uint64_t seed, const RunLoadedTrial& run_trial);

}  // namespace pooltune::search
