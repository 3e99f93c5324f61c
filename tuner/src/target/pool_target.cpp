#include "target/pool_target.hpp"

#include <malloc.h>
#include <algorithm>
#include <cmath>
#include <future>

#include "model/configuration.hpp"

namespace pooltune::target {
namespace {

using namespace std::chrono_literals;

workload::Workload make_repeating_workload(const workload::Workload& workload, int repeat_count) {
  return {"long", [=](const workload::ThreadContext& context) -> workload::TaskFunction {
            return [task = workload.make_task(context), stop = context.stop, repeat_count] {
              for (int count = 0; count < repeat_count && !stop.stop_requested(); ++count) task();
            };
          }};
}

/// Each task starts a thread, and joins it.
workload::Workload make_thread_per_task_workload(const workload::Workload& workload) {
  return {workload.name, [=](const workload::ThreadContext& context) -> workload::TaskFunction {
            return [=] { std::async(std::launch::async, [&] { workload.make_task(context)(); }).get(); };
          }};
}

}  // namespace

PoolTarget::PoolTarget(workload::Workload workload, const Topology& topology, LongTasks long_tasks,
                       std::vector<Configuration> named_pools)
    : Target({workload.name, ReconfigurationCost::threads, workload.shape, workload.calls_external_server,
              workload.notes}),
      workload_(std::move(workload)),
      long_tasks_(long_tasks),
      named_pools_(std::move(named_pools)),
      host_(topology) {}

MeasurementData PoolTarget::run_trial(const Configuration& configuration, const load::TrialOptions& options) {
  if (!options.is_slice) slice_generator_.reset();
  // Freed memory that an earlier trial left resident must not count against this one.
  if (static_cast<double>(system::read_resident_bytes()) > options.max_memory_bytes / 2) malloc_trim(0);
  auto guarded = options;
  guarded.on_poll = [&, next_check = Clock::now()]() mutable {
    options.on_poll();
    if (Clock::now() < next_check) return;
    next_check = Clock::now() + 15ms;
    enforce_memory_limit(system::read_resident_bytes(), options);
  };
  return configuration.load ? load::run_pool_scenario(make_scenario(configuration), *configuration.load, guarded, host_)
                            : run_saturated(configuration, guarded);
}

pool::Options PoolTarget::make_pool_options(const Configuration& configuration) const {
  auto options = model::to_pool_options(configuration);
  if (configuration.pinned) options.threads = {.cpus = host_.get_topology().cpus, .pin = true};
  return options;
}

load::PoolScenario PoolTarget::make_named_pools_scenario() const {
  load::PoolScenario scenario;
  for (const auto& pool : named_pools_) {
    auto& stream = scenario.streams.emplace_back(
        load::TaskStream{workload_, 1.0 / static_cast<double>(named_pools_.size()), scenario.pools.size()});
    scenario.pools.emplace_back(make_pool_options(pool)).name = stream.workload.name = *pool.name;
  }
  return scenario;
}

load::PoolScenario PoolTarget::make_scenario(const Configuration& configuration) const {
  if (configuration.layout == Layout::separate_pools && !named_pools_.empty()) return make_named_pools_scenario();
  load::PoolScenario scenario{{{workload_}}, {}};
  if (long_tasks_.share > 0) {
    scenario.streams = {{workload_, 1 - long_tasks_.share, 0, 1},
                        {make_repeating_workload(workload_, long_tasks_.factor), long_tasks_.share}};
    scenario.streams.front().workload.name = "short";
  }
  if (configuration.layout == Layout::one_pool) scenario.pools = {make_pool_options(configuration)};
  if (configuration.layout == Layout::separate_pools) {
    // The same thread count in total, divided in proportion to the work.
    const double short_share = (1 - long_tasks_.share) / long_tasks_.get_mean_factor();
    const int short_size =
        std::max(1, std::min(configuration.size - 1, static_cast<int>(std::round(short_share * configuration.size))));
    for (const int size : {short_size, std::max(1, configuration.size - short_size)}) {
      auto part = configuration;
      part.core = part.size = size;
      scenario.pools.push_back(make_pool_options(part));
    }
    scenario.streams.back().pool_index = 1;
  }
  return scenario;
}

void PoolTarget::pause_work(const load::TrialOptions& options) {
  if (slice_generator_) slice_generator_->pause_workers(options);
}

MeasurementData PoolTarget::run_closed_loop(const workload::Workload& workload, const Configuration& configuration,
                                            const load::TrialOptions& options) {
  const auto sampling = options.is_probe ? workload::SamplingMethod::even : workload::SamplingMethod::stratified;
  // An exception destroys the generator, and with it the threads of the size that failed.
  auto generator = options.is_slice ? std::move(slice_generator_) : nullptr;
  if (!generator)
    generator =
        std::make_unique<load::ClosedLoopGenerator>(workload, make_pool_options(configuration), sampling, host_);
  if (!options.is_slice) return generator->run_trial(options);
  auto data = generator->run_trial(options, configuration.size);
  slice_generator_ = std::move(generator);
  return data;
}

MeasurementData PoolTarget::run_saturated(const Configuration& configuration, const load::TrialOptions& options) {
  if (configuration.layout == Layout::thread_per_task) {
    // The workers only start the tasks' threads, so their own times say nothing about the tasks.
    auto data = run_closed_loop(make_thread_per_task_workload(workload_), configuration, options);
    data.cpu = {.tasks = data.cpu.get_total(), .harness = 0};
    data.task = {};
    return data;
  }
  auto data = run_closed_loop(workload_, configuration, options);
  // Queueing and timing a task costs the worker about 0.1 us, and more when workers contend. Where that can exceed 1%
  // of S, it is charged to the harness. Some of S always remains, so that W/S is finite.
  if (data.task.service > 0s && data.task.service <= 20us) {
    const double overhead_share = std::min(measure_harness_overhead(configuration, options) / *data.task.service, 0.99);
    *data.task.service *= 1 - overhead_share;
    *data.cpu.harness += *data.cpu.tasks * overhead_share;
    *data.cpu.tasks *= 1 - overhead_share;
  }
  return data;
}

/// The CPU time of an empty task.
Seconds PoolTarget::measure_harness_overhead(Configuration configuration, const load::TrialOptions& options) {
  configuration.core = configuration.size =
      std::min(configuration.size, static_cast<int>(host_.get_topology().cpus.size()));
  if (!harness_overheads_.contains(configuration)) {
    pause_work(options);
    const workload::Workload empty{"empty", [](const workload::ThreadContext&) { return [] {}; }};
    try {
      const load::TrialOptions short_trial{.duration = 12ms, .on_poll = options.on_poll};
      harness_overheads_[configuration] = run_closed_loop(empty, configuration, short_trial).task.service.value_or(0s);
    } catch (const MeasurementError&) {
      return 0s;  // on a loaded machine no task may run within 12 ms
    }
  }
  return harness_overheads_[configuration];
}

}  // namespace pooltune::target
