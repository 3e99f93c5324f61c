#pragma once

#include <string>

#include "domain/task_shape.hpp"

namespace pooltune::model {

/// The distribution's quantile at `probability`, scaled to a mean of 1.
double compute_quantile_factor(Distribution distribution, double probability);

/// Such as `cpu 1ms, wait 9ms`.
std::string format_task_shape(const TaskShape& shape);

}  // namespace pooltune::model
