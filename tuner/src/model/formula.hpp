#pragma once

#include <algorithm>
#include <cmath>

namespace pooltune::model {

/// N+1 for CPU-bound work, and N·(1+W/S) otherwise.
inline int compute_formula_size(double cpus, double wait_service_ratio) {
  constexpr double max_size = 1e9;
  return static_cast<int>(
      std::min(max_size, std::max(std::floor(cpus) + 1, std::round(cpus * (1 + wait_service_ratio)))));
}

}  // namespace pooltune::model
