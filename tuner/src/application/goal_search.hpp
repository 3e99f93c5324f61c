#pragma once

#include "application/experiment.hpp"

namespace pooltune::application {

/// Searches for the size that meets the experiment's goal, for a task of about `shape`. `min_size` is the smallest size
/// at which the target works.
Recommendation search_goal(Experiment& experiment, const TaskShape& shape, int min_size = 1);

}  // namespace pooltune::application
