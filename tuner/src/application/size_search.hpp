#pragma once

#include <optional>
#include <vector>

#include "application/experiment.hpp"
#include "search/search_space.hpp"
#include "search/task_profile.hpp"

namespace pooltune::application {

/// The usual number of trials in a search, for the progress display.
inline constexpr int typical_trial_count = 30;

/// The experiment's sizes, starting from the formula's if there is a profile, and otherwise from N+1.
search::SearchSpace make_search_space(const Experiment& experiment, const std::optional<search::TaskProfile>& profile,
                                      int process_count = 1);

struct Probes {
  std::vector<Measurement> trials;
  std::optional<search::TaskProfile> profile;
};

/// Measures W and S of an in-process pool with one thread. If that gives too few tasks, it adds a small pool in which
/// nothing queues.
Probes probe_pool(Experiment& experiment, TrialList list);

/// Measures W and S, applies the formula, and searches from there for peak throughput or for the goal, at each
/// combination of the other parameters. `recommend`, `tune` and the C++ API differ only in the experiment's target.
Recommendation find_size(Experiment& experiment);

}  // namespace pooltune::application
