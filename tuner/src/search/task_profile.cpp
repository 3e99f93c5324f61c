#include "search/task_profile.hpp"

#include <algorithm>

#include "model/formula.hpp"
#include "search/summary.hpp"

namespace pooltune::search {
namespace {

std::optional<TaskProfile> average_thread_clocks(std::span<const Measurement> trials) {
  Seconds service{};
  Seconds wait{};
  double task_count = 0;
  bool lacks_run_queue = false;
  for (const auto& trial : trials) {
    if (!trial->task.service || !trial->task.wait) continue;
    const auto weight = static_cast<double>(std::max<std::uint64_t>(trial->counts.completed, 1));
    service += *trial->task.service * weight;
    wait += *trial->task.wait * weight;
    lacks_run_queue = lacks_run_queue || !trial->task.run_queue;
    task_count += weight;
  }
  if (service <= Seconds::zero()) return std::nullopt;
  auto profile = make_task_profile(service / task_count, wait / task_count);
  profile.wait_is_upper_bound = lacks_run_queue;
  return profile;
}

std::optional<TaskProfile> apply_littles_law(std::span<const Measurement> trials, const CpuBudget& budget) {
  for (const auto& trial : summarize_trials(trials)) {
    const double cpus_used = trial->cpu.tasks.value_or(0);
    if (cpus_used <= 0 || !(trial->throughput > 0)) continue;
    const double thread_count = trial->configuration.size * trial->configuration.get_process_count();
    const double cpus = std::min(budget.available, std::ceil(budget.target));
    const bool is_saturated = cpus_used > 0.8 * cpus;
    if (is_saturated && thread_count > cpus + 1) return std::nullopt;
    const double ratio = std::max(0.0, (is_saturated ? std::min(thread_count, cpus) : thread_count) / cpus_used - 1);
    if (trial->score) return TaskProfile{ratio};
    const Seconds service(cpus_used / *trial->throughput);
    return make_task_profile(service, service * ratio);
  }
  return std::nullopt;
}

}  // namespace

TaskProfile make_task_profile(Seconds service, Seconds wait) { return {wait / service, service, wait}; }

std::optional<TaskProfile> estimate_task_profile(std::span<const Measurement> trials, const CpuBudget& budget) {
  const bool has_thread_clocks =
      std::ranges::any_of(trials, [](const auto& trial) { return trial->task.service.has_value(); });
  return has_thread_clocks ? average_thread_clocks(trials) : apply_littles_law(trials, budget);
}

int compute_formula_size(const TaskProfile& profile, double cpus, int process_count) {
  return model::compute_formula_size(cpus / process_count, profile.wait_service_ratio);
}

void apply_task_profile(const TaskProfile& profile, Recommendation& recommendation) {
  recommendation.service = profile.service;
  recommendation.wait = profile.wait;
  recommendation.wait_is_upper_bound = profile.wait_is_upper_bound;
  if (profile.service == Seconds::zero()) return;
  recommendation.wait_service_ratio = profile.wait_service_ratio;
  recommendation.formula_size = compute_formula_size(
      profile, recommendation.cpu_budget, find_value(recommendation.parameters, ParameterRole::processes).value_or(1));
}

}  // namespace pooltune::search
