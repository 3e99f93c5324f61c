#pragma once

#include <optional>
#include <vector>

#include "domain/audit_baseline.hpp"
#include "domain/configuration.hpp"
#include "domain/recommendation.hpp"
#include "record/audit.hpp"
#include "spring/pools.hpp"

namespace pooltune::spring {

/// The equivalent configuration of pool::ThreadPool. Fields that a custom executor omits have ThreadPoolTaskExecutor's
/// defaults. Absent for a connection pool, and if a size is unknown.
std::optional<Configuration> to_configuration(const ConfiguredPool& pool);

/// For both functions, the recommendation must be conclusive.
void check_size(const PoolSettings& settings, const AuditBaseline& baseline, std::vector<Finding>& findings);
void check_queue_wait(const PoolSettings& settings, const Recommendation& recommendation,
                      std::vector<Finding>& findings);

}  // namespace pooltune::spring
