// Checks that need only a pool's settings, and no baseline.
#pragma once

#include <vector>

#include "record/audit.hpp"
#include "spring/pools.hpp"

namespace pooltune::spring {

using Findings = std::vector<Finding>;

/// Sizes with which the pool cannot start, or that it silently changes.
void check_size_range(const PoolSettings& settings, Findings& findings);
/// An unbounded queue or thread count, an unreachable maximum, and a keep-alive that truncates to 0.
void check_bounds(const PoolSettings& settings, Findings& findings);
/// More than five threads for each database connection.
void check_connections(const PoolSettings& settings, int connection_count, Findings& findings);

}  // namespace pooltune::spring
