#pragma once

#include <optional>
#include <string>
#include <vector>

#include "application/record_builder.hpp"

namespace pooltune::application {

inline constexpr int max_planned_threads = 1'000'000;
/// Predictions use this seed unless `--seed` is given, so that every command predicts the same size for one task.
inline constexpr std::uint64_t default_prediction_seed = 1;

/// One pool to predict for.
struct PlannedPool {
  std::string name;
  TaskShape shape{};
  std::optional<Goal> goal{};
  bool is_from_inconclusive_run = false;
};

/// Searches on the model. Its trials go into the record; the result does not.
Recommendation predict_size(const PlannedPool& pool, double cpus, std::optional<int> current, RecordBuilder& builder);

/// Adds a predicted recommendation for each pool to the record. The pools share `cpus`: those with a rate in proportion
/// to the CPU time that they need, and the others equally in the remainder.
void run_plan(const std::vector<PlannedPool>& pools, double cpus, std::optional<int> current, RecordBuilder& builder);

/// Predicts one configuration, as the record's `prediction` and its only trial.
void plan_configuration(const PlannedPool& pool, const Configuration& configuration, double cpus,
                        RecordBuilder& builder);

/// The task of a saved run's workload or thread group, or the nearest described one. `name` may be empty if there is
/// only one. Throws InputError if the run has no W and S for it.
PlannedPool extract_pool(const Record& record, const std::string& name, std::optional<Goal> goal);

}  // namespace pooltune::application
