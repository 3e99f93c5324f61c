#pragma once

#include <optional>

#include "domain/audit_baseline.hpp"
#include "record/record.hpp"

namespace pooltune::application {

/// The predicted recommendation for `shape` if there is one, and otherwise that of the saved run. Another goal or CPU
/// count replaces the run's with a prediction, which is inconclusive if the run was.
AuditBaseline make_audit_baseline(const std::optional<TaskShape>& shape, const Record& saved,
                                  const std::optional<Goal>& goal, std::optional<double> cpus);

}  // namespace pooltune::application
