#include "profiler/thread_groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/size_verdict.hpp"
#include "domain/thread_group.hpp"
#include "model/formula.hpp"
#include "profiler/thread_dumps.hpp"
#include "profiler/thread_sampler.hpp"

namespace pooltune::profiler {
namespace {

/// In threads, averaged over the sampling period.
struct GroupTotals {
  std::string name;
  double threads = 0;
  double cpu = 0;
  double run_queue = 0;
  double blocked = 0;
  double idle = 0;
  double uncertain = 0;
  double dumped_idle = 0;
  double dumped_waiting = 0;
  double discrepancy = 0;
  /// Threads that are inside a task, and neither running nor runnable.
  Range<double> waiting{};
};

std::vector<GroupTotals> aggregate_by_name(const ThreadSamples& samples, const ThreadDumps& dumps, pid_t root) {
  std::map<std::string, GroupTotals> groups;
  const double sample_count = std::max(samples.sample_count, 1);
  for (const auto& thread : samples.threads) {
    const auto dumped = dumps.find(thread.id);
    // The main thread starts the others, and is rarely a member of the pool.
    const auto name = to_group_name(dumped != dumps.end() ? dumped->second.name : thread.name) +
                      (thread.id == root && samples.threads.size() > 1 ? " (main)" : "");
    auto& totals = groups[name];
    totals.name = name;
    const double presence = thread.sample_count / sample_count;
    const double runnable = (thread.cpu + thread.run_queue) / samples.duration;
    totals.threads += presence;
    totals.cpu += thread.cpu / samples.duration;
    totals.run_queue += thread.run_queue / samples.duration;
    // schedstat and the samples each estimate the sleep time. Both are biased on oversubscribed CPUs.
    const double sleep_samples = thread.blocked + thread.idle + thread.uncertain;
    const double sleeping_by_schedstat = std::max(0.0, presence - runnable);
    const double sleeping =
        samples.permission_denied ? sleeping_by_schedstat : (sleeping_by_schedstat + sleep_samples / sample_count) / 2;
    totals.discrepancy += sleeping_by_schedstat - sleeping;
    if (!thread.has_run) {
      totals.idle += sleeping;
    } else if (sleep_samples == 0) {
      totals.uncertain += sleeping;
    } else {
      totals.blocked += sleeping * thread.blocked / sleep_samples;
      totals.idle += sleeping * thread.idle / sleep_samples;
      totals.uncertain += sleeping * thread.uncertain / sleep_samples;
    }
    if (dumped == dumps.end() || !thread.has_run) continue;
    totals.dumped_idle += dumped->second.idle;
    totals.dumped_waiting += dumped->second.waiting;
  }
  std::vector<GroupTotals> group_totals;
  for (const auto& [name, totals] : groups) {
    if (totals.threads > 0) group_totals.push_back(totals);
  }
  std::ranges::stable_sort(group_totals, std::greater(), &GroupTotals::cpu);
  return group_totals;
}

void estimate_waiting_range(GroupTotals& totals, int sample_count) {
  // Three standard errors of a count of threads in a state. It is 0 if no other state was sampled.
  const double sleeping = totals.blocked + totals.idle + totals.uncertain;
  const auto compute_margin = [&](double count, double observations) {
    return sleeping > 0 ? 3 * std::sqrt(std::max(0.0, count * (1 - count / sleeping)) / std::max(observations, 1.0))
                        : 0;
  };
  Range<double> uncertain_waiting{0, totals.uncertain};
  if (const double dumped = totals.dumped_idle + totals.dumped_waiting; dumped > 0) {
    const double waiting = totals.uncertain * totals.dumped_waiting / dumped;
    const double dump_count = dumped / std::max(totals.uncertain, 1.0);
    const double margin = compute_margin(waiting, dump_count / 2);  // dumps come in bursts, so they are autocorrelated
    // A dump shows a woken thread as waiting until it runs, so on oversubscribed CPUs only the lower bound holds.
    const bool is_oversubscribed = totals.run_queue > totals.cpu;
    uncertain_waiting = {std::max(0.0, waiting - margin),
                         is_oversubscribed ? totals.uncertain : std::min(totals.uncertain, waiting + margin)};
    totals.blocked += waiting;
    totals.idle += totals.uncertain - waiting;
    totals.uncertain = 0;
    uncertain_waiting = {uncertain_waiting.low - waiting, uncertain_waiting.high - waiting};
  }
  // A wake-up takes some tens of microseconds, which no sample records; the 3% allows for it.
  const double margin =
      compute_margin(totals.blocked, sample_count) + 0.03 * totals.blocked +
      (sleeping > 0 ? std::abs(totals.discrepancy) * (totals.blocked + uncertain_waiting.high) / sleeping : 0);
  totals.waiting = {std::max(0.0, totals.blocked + uncertain_waiting.low - margin),
                    totals.blocked + uncertain_waiting.high + margin};
}

/// Little's law gives the threads that are inside a task. A latency that includes a queue gives too many, which the
/// upper bound limits. Fewer than were sampled as blocked means that idle threads wait in a socket call.
void apply_littles_law(GroupTotals& totals, double rate, Seconds latency) {
  const double waiting = std::clamp(rate * latency.count() - totals.cpu - totals.run_queue, 0.0, totals.waiting.high);
  if (waiting < 0.5 * totals.waiting.low) totals.idle += std::exchange(totals.blocked, waiting) - waiting;
  totals.waiting = {0.9 * waiting, std::min(totals.waiting.high, 1.1 * waiting)};
}

/// Square-root staffing: few arrivals then wait for a thread.
int compute_needed_size(double busy) { return static_cast<int>(std::ceil(busy + 1.5 * std::sqrt(busy))); }

GroupCondition classify_group(const ThreadGroup& group, const GroupTotals& totals, bool saturated, bool throttled) {
  if (!group.wait_service_ratio) return GroupCondition::idle;
  if (throttled && totals.run_queue > 0.1 * totals.cpu) return GroupCondition::throttled;
  // With run-queue time above twice the CPU time, the extra threads only queue for the CPUs.
  const bool queues_for_cpu =
      saturated && totals.run_queue > 2 * totals.cpu && group.threads > 2 * group.formula_size->low;
  const Range<int> right_sizes{group.needed_size->low, compute_max_right_size(group.needed_size->high)};
  if (queues_for_cpu || classify_size(group.threads, right_sizes) == SizeVerdict::too_large)
    return GroupCondition::oversized;
  const double busy = totals.cpu + totals.run_queue;
  if (!saturated && group.threads > 1 && busy + totals.waiting.low > 0.85 * totals.threads &&
      group.threads < group.formula_size->low)
    return GroupCondition::starved;
  return totals.waiting.high - totals.waiting.low > 0.4 * totals.threads ? GroupCondition::unknown
                                                                         : GroupCondition::fine;
}

}  // namespace

std::string to_group_name(std::string_view thread) {
  const auto stem = thread.substr(0, thread.find_last_not_of("0123456789") + 1);
  const auto name = stem.substr(0, stem.find_last_not_of("-_#:./ ") + 1);
  return name.empty() ? "(unnamed)" : std::string(name);
}

std::size_t find_group(const std::vector<ThreadGroup>& groups, const std::string& name) {
  constexpr std::size_t max_kernel_name_length = 15;
  for (const auto& candidate : {name, to_group_name(name), to_group_name(name.substr(0, max_kernel_name_length))}) {
    const auto found = std::ranges::find(groups, candidate, &ThreadGroup::name);
    if (found != groups.end()) return found - groups.begin();
  }
  const auto has_prefix = [&](const ThreadGroup& group) { return group.name.starts_with(name); };
  if (!groups.empty() && (name.empty() || std::ranges::count_if(groups, has_prefix) == 1))
    return std::ranges::find_if(groups, has_prefix) - groups.begin();
  std::vector<std::string> names(groups.size());
  std::ranges::transform(groups, names.begin(), &ThreadGroup::name);
  throw InputError(fmt::format("--group {}: expected one of {}", name, join(names, ", ")));
}

std::vector<ThreadGroup> group_threads(const ThreadSamples& samples, const ThreadDumps& dumps, pid_t root,
                                       const Traffic& traffic, double cpus, bool throttled) {
  auto group_totals = aggregate_by_name(samples, dumps, root);
  std::vector<ThreadGroup> groups(group_totals.size());
  double total_cpus = 0;
  for (std::size_t i = 0; i < group_totals.size(); ++i) {
    groups[i].name = group_totals[i].name;
    total_cpus += group_totals[i].cpu;
  }
  const auto selected_index = find_group(groups, traffic.group);
  for (std::size_t i = 0; i < group_totals.size(); ++i) {
    auto& totals = group_totals[i];
    auto& group = groups[i];
    estimate_waiting_range(totals, samples.sample_count);
    if (i == selected_index && traffic.rate && traffic.latency)
      apply_littles_law(totals, *traffic.rate, *traffic.latency);
    group.threads = std::max(1, static_cast<int>(std::round(totals.threads)));
    group.cpus_used = totals.cpu;
    group.run_queue_threads = totals.run_queue;
    group.blocked_threads = totals.blocked;
    group.idle_threads = totals.idle;
    group.uncertain_threads = totals.uncertain;
    constexpr double min_cpus = 5e-4;
    if (totals.cpu >= min_cpus) {
      group.cpu_budget = cpus * totals.cpu / total_cpus;
      const auto& ratio = group.wait_service_ratio.emplace(
          Range<double>{totals.waiting.low / totals.cpu, totals.waiting.high / totals.cpu});
      group.formula_size = {model::compute_formula_size(group.cpu_budget, ratio.low),
                            model::compute_formula_size(group.cpu_budget, ratio.high)};
      group.needed_size = {compute_needed_size(totals.cpu + totals.waiting.low),
                           compute_needed_size(totals.cpu + totals.waiting.high)};
    }
    group.condition =
        classify_group(group, totals, total_cpus > 0.8 * cpus || totals.run_queue > totals.cpu, throttled);
  }
  return groups;
}

}  // namespace pooltune::profiler
