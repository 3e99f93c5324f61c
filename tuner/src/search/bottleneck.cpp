#include "search/bottleneck.hpp"

#include <algorithm>
#include <cmath>

#include "search/objective.hpp"

namespace pooltune::search {
namespace {

constexpr double busy_cpu_share = 0.85;

bool is_harness_bound(const Measurement& trial, double cpus) {
  const double harness = trial->cpu.harness.value_or(0);
  const double total = trial->cpu.get_total();
  // In an in-process pool the harness runs on the workers, so it is those that have to be saturated.
  const double capacity = trial->latency.run ? std::min<double>(cpus, trial->configuration.size) : cpus;
  const bool saturates_one_thread = harness > busy_cpu_share && harness < 1.1;
  return harness > 0.25 * total && (total > busy_cpu_share * capacity || saturates_one_thread);
}

/// Threads beyond the knee exist, and are blocked: neither computing nor waiting for a CPU.
bool are_extra_threads_blocked(const Measurement& knee, const Measurement& largest) {
  if (largest->configuration.size <= knee->configuration.size) return false;
  if (largest->score) return largest->peak.program_threads > knee->peak.program_threads.value_or(0);
  const auto& cost = largest->task;
  if (!cost.wait || !knee->task.wait) return largest->latency.total.has_value();  // a server's threads are not visible
  // Waiting for a CPU while CPUs are idle points to something else, such as a hidden quota.
  return *cost.wait - *knee->task.wait > cost.run_queue.value_or(Seconds()) - knee->task.run_queue.value_or(Seconds());
}

}  // namespace

Diagnosis diagnose_bottleneck(std::span<const Measurement> summaries, std::span<const Measurement> sufficient,
                              const CpuBudget& budget) {
  const auto busiest =
      std::ranges::max(sufficient, {}, [](const Measurement& trial) { return trial->cpu.get_total(); });
  const auto is_meaningful = [](const Measurement& trial) {
    auto single_run = *trial;
    single_run.window /= single_run.run_count;
    return has_meaningful_cpu_usage(Measurement(single_run));
  };
  if (!is_meaningful(busiest)) return {};
  const double tasks = *busiest->cpu.tasks;
  const double total = busiest->cpu.get_total();
  if (budget.is_below_available() && tasks >= busy_cpu_share * budget.target)
    return {Bottleneck::cpu, false, std::min(tasks, budget.target)};
  if (is_harness_bound(busiest, budget.available)) return {Bottleneck::harness, false, tasks};
  if (total >= busy_cpu_share * budget.available)
    return {budget.quota_binds ? Bottleneck::cpu_quota : Bottleneck::cpu, false, tasks};
  if (busiest->host.disturbed) {
    const bool lacks_cpu = total + busiest->host.other_cpus.value_or(0) >= busy_cpu_share * budget.available;
    return {lacks_cpu && !budget.quota_binds ? Bottleneck::cpu : Bottleneck::unknown, false, tasks};
  }
  // An interpreter lock or a global mutex lets each process fill exactly one CPU.
  const double cpus_per_process = tasks / busiest->configuration.get_process_count();
  const bool saturates_one_cpu = cpus_per_process >= busy_cpu_share && cpus_per_process <= 1 / busy_cpu_share;
  const auto largest =
      *std::find_if(summaries.rbegin(), summaries.rend(), [](const auto& trial) { return !trial->failure; });
  const bool is_shared = saturates_one_cpu || are_extra_threads_blocked(sufficient.front(), largest);
  return {is_shared ? Bottleneck::shared_resource : Bottleneck::unknown, saturates_one_cpu, tasks};
}

}  // namespace pooltune::search
