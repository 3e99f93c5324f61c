#pragma once

#include <optional>
#include <vector>

#include "domain/audit_baseline.hpp"
#include "domain/configuration.hpp"
#include "record/record.hpp"
#include "spring/environment.hpp"

namespace pooltune::spring {

/// Fills in the record's pools, findings and notes. With a conclusive `baseline`, it also classifies each pool's size.
void audit_settings(const Environment& environment, const std::optional<AuditBaseline>& baseline, Record& record);

/// The same for an executor that is defined in code. An absent `max` or `queue_capacity` is unbounded.
void audit_executor(int core, std::optional<int> max, std::optional<int> queue_capacity,
                    const std::optional<AuditBaseline>& baseline, Record& record);

/// The configured thread pools as configurations of pool::ThreadPool, each named by its prefix. Pools with an unknown
/// size are omitted.
std::vector<Configuration> list_runnable_pools(const Environment& environment);

}  // namespace pooltune::spring
