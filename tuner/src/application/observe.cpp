#include "application/observe.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "application/plan.hpp"
#include "base/errors.hpp"
#include "system/host_monitor.hpp"
#include "system/process_tree.hpp"
#include "system/topology.hpp"

namespace pooltune::application {
namespace {

void add_sampling_notes(const profiler::ThreadSamples& samples, const ObserveRequest& request, Record& record) {
  if (samples.process_exited) record.notes.push_back("The process ended after " + format_time(samples.duration) + ".");
  if (samples.permission_denied) {
    record.notes.emplace_back(
        "Permission to read /proc/PID/task/*/syscall was denied, so blocked threads cannot be told from idle ones. "
        "Run as root or with CAP_SYS_PTRACE; the process's own user is enough only if kernel.yama.ptrace_scope is 0.");
  }
  double attributed_cpus = 0;
  for (const auto& group : record.thread_groups) attributed_cpus += group.cpus_used;
  if (const double missed = samples.process_cpu / samples.duration - attributed_cpus;
      missed > 0.1 * attributed_cpus + 0.03) {
    record.notes.push_back(
        fmt::format("A further {} went to threads that exited between samples, or that have no schedstat.",
                    format_count(missed, "CPU")));
  }
  if (!request.include_children && !system::list_descendants(request.pid, {getpid()}).empty())
    record.notes.emplace_back("The process has children, which were not sampled. Add --children if they do the work.");
  record.notes.push_back(fmt::format("Observed for {}, in {}, using {} of a CPU.", format_time(samples.duration),
                                     format_count(samples.sample_count, "sample"),
                                     format_percent(samples.own_cpu / samples.duration)));
}

/// Where W is uncertain it uses the top of the range: too many threads cost less than too few.
Recommendation recommend_for_group(const ThreadGroup& group, const ObserveRequest& request, std::uint64_t seed) {
  Recommendation recommendation;
  recommendation.basis = Basis::observed;
  if (!group.wait_service_ratio) {
    recommendation.unverified = {UnverifiedReason::no_cpu_use};
  } else if (const auto rate = request.traffic.rate) {
    const Seconds service(group.cpus_used / *rate);
    const TaskShape shape{
        .cpu = service, .wait = service * group.wait_service_ratio->high, .distribution = Distribution::exponential};
    auto goal = request.slo.value_or(Goal{});
    goal.load.rate = request.peak_rate.value_or(0);
    RecordBuilder scratch("plan", {}, seed);
    run_plan({{group.name, shape, request.peak_rate ? std::optional(goal) : std::nullopt}}, group.cpu_budget,
             std::nullopt, scratch);
    recommendation = scratch.record.recommendations.front();
    recommendation.notes.emplace_back(
        "Task times are assumed to be exponential, since sampling gives only their mean.");
  } else {
    recommendation.size = recommendation.formula_size = group.formula_size->high;
    recommendation.wait_service_ratio = group.wait_service_ratio->high;
    recommendation.cpu_budget = group.cpu_budget;
    recommendation.throughput = request.peak_rate;
    recommendation.unverified = {UnverifiedReason::observed};
  }
  recommendation.workload = group.name;
  return recommendation;
}

}  // namespace

void run_observe(const ObserveRequest& request, RecordBuilder& builder, Progress& progress) {
  auto& record = builder.record;
  if (!system::find_process(request.pid))
    throw InputError(fmt::format("--pid {}: no such process, or none that this user may see", request.pid));
  const auto jcmd = request.use_thread_dumps ? profiler::find_jcmd(request.pid) : "";
  const system::HostMonitor host(record.topology.emplace(system::detect_topology(request.pid)));
  builder.defer_interrupts();
  progress.start_activity(fmt::format("sampling process {}", request.pid),
                          request.duration * (request.use_thread_dumps ? 1.5 : 1));
  const auto before = host.take_sample();
  const auto samples = profiler::sample_threads(request.pid, request.include_children, request.duration, record.seed,
                                                [&] { progress.refresh_display(); });
  const bool is_throttled = host.compute_activity(before, host.take_sample()).throttled_fraction > 0.05;

  profiler::ThreadDumps dumps;
  if (request.use_thread_dumps && !samples.process_exited && !is_interrupted()) {
    try {
      dumps = profiler::sample_thread_dumps(jcmd, request.pid, request.duration / 2, [&] {
        throw_if_interrupted();
        progress.refresh_display();
      });
    } catch (const std::exception& error) {
      record.notes.push_back(
          builder.redactor.redact_output(fmt::format("There are no thread dumps: {}.", error.what())));
    }
  }
  record.interrupted = is_interrupted();
  const double cpus = request.cpus.value_or(record.topology->effective_cpus.value_or(1));
  auto& groups = record.thread_groups =
      profiler::group_threads(samples, dumps, request.pid, request.traffic, cpus, is_throttled);
  add_sampling_notes(samples, request, record);
  const auto selected = groups[profiler::find_group(groups, request.traffic.group)];
  if (!request.traffic.group.empty()) groups = {selected};
  if (request.traffic.rate || request.peak_rate)
    builder.add_recommendation(recommend_for_group(selected, request, record.seed));
}

}  // namespace pooltune::application
