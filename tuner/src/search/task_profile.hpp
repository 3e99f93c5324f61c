#pragma once

#include <optional>
#include <span>

#include "domain/measurement.hpp"
#include "domain/recommendation.hpp"
#include "search/cpu_budget.hpp"

namespace pooltune::search {

/// W and S of one task, measured where nothing queued.
struct TaskProfile {
  double wait_service_ratio = 0;
  // Absent for a command, whose score does not count tasks.
  std::optional<Seconds> service{};
  std::optional<Seconds> wait{};
  bool wait_is_upper_bound = false;
};

TaskProfile make_task_profile(Seconds service, Seconds wait);

/// The one estimate of W/S from closed-loop trials. Trials with thread clocks are pooled by task count. For an external
/// program it applies Little's law to the smallest size: threads that use no CPU are waiting. Absent if no trial used
/// any CPU, or if that size's threads queued for the CPUs.
std::optional<TaskProfile> estimate_task_profile(std::span<const Measurement> trials, const CpuBudget& budget);

/// The formula's size for each of `process_count` processes.
int compute_formula_size(const TaskProfile& profile, double cpus, int process_count = 1);

/// Copies the profile and the formula's size into `recommendation`, whose CPU budget and parameters must be set.
void apply_task_profile(const TaskProfile& profile, Recommendation& recommendation);

}  // namespace pooltune::search
