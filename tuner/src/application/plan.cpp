#include "application/plan.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <utility>

#include "application/goal_design.hpp"
#include "application/goal_search.hpp"
#include "application/size_search.hpp"
#include "base/text.hpp"
#include "domain/labels.hpp"
#include "model/configuration.hpp"
#include "model/queueing.hpp"
#include "search/peak_search.hpp"
#include "target/simulated_target.hpp"

namespace pooltune::application {
namespace {

Recommendation predict_peak_size(Experiment& experiment, const PlannedPool& pool) {
  const double cpus = experiment.get_cpu_budget().target;
  const auto ceiling = model::compute_ceiling(pool.shape, cpus);
  if (!std::isfinite(ceiling.rate))
    throw InputError(pool.name + ": a task that only waits has no peak; add --cpu, --slots or --rate");
  const auto service = pool.shape.get_service_time();
  auto space = make_search_space(experiment, service.count() > 0
                                                 ? std::optional(search::make_task_profile(service, pool.shape.wait))
                                                 : std::nullopt);
  const double ideal_knee = ceiling.rate * pool.shape.get_total_time().count();
  space.max_size = static_cast<int>(std::min<double>(10 * ideal_knee + 32, max_planned_threads));
  // The current size does not steer the search, so the right sizes are the same whatever it is.
  const auto current = std::exchange(space.current_size, std::nullopt);
  std::vector<search::Observation> observations;
  const auto predict_trial = [&](int size, int) { return experiment.run_trial(model::make_fixed_configuration(size)); };
  // Predictions are cheap, so the peak comes from the largest size rather than from an estimate of saturation.
  for (const int size :
       {std::clamp(static_cast<int>(std::min<double>(ideal_knee, max_planned_threads)), 1, space.max_size - 1),
        space.max_size})
    observations.push_back({*predict_trial(size, 0)});
  auto recommendation =
      search::find_peak_size(space, experiment.get_cpu_budget(), std::move(observations), 0, predict_trial);
  if (current) {
    recommendation.current = {
        .size = *current,
        .share_of_peak = *(*predict_trial(*current, 0))->throughput / *recommendation.peak_throughput};
  }
  if (recommendation.limited_by != Bottleneck::size_range) recommendation.limited_by = ceiling.bottleneck;
  return recommendation;
}

TaskShape extract_shape(const Recommendation& recommendation, const Record& record) {
  if (recommendation.task) return *recommendation.task;
  const auto first = std::ranges::find_if(
      record.summaries, [&](const Measurement& trial) { return trial->workload == recommendation.workload; });
  auto shape = approximate_shape(*recommendation.service, *recommendation.wait,
                                 first != record.summaries.end() ? (*first)->latency.run : std::nullopt);
  // The shared resource is modelled as a number of connections, or as a lock if that is under one.
  if (recommendation.limited_by == Bottleneck::shared_resource && recommendation.peak_throughput) {
    const double slot_count = *recommendation.peak_throughput * recommendation.wait->count();
    if (slot_count >= 0.5) shape.slots = static_cast<int>(std::min(1e6, std::round(slot_count)));
    if (slot_count < 0.5) shape.lock = std::min(shape.cpu, Seconds(1 / *recommendation.peak_throughput));
    shape.cpu -= shape.lock;
  }
  return shape;
}

double compute_cpu_demand(const PlannedPool& pool) {
  return pool.goal ? pool.goal->load.rate * pool.shape.get_service_time().count() : 0;
}

}  // namespace

Recommendation predict_size(const PlannedPool& pool, double cpus, std::optional<int> current, RecordBuilder& builder) {
  target::SimulatedTarget target(pool.name, pool.shape, cpus, builder.record.seed);
  Progress no_progress;
  Experiment experiment(target, {.current = current, .goal = pool.goal}, builder, no_progress,
                        search::CpuBudget{cpus, cpus});
  auto recommendation = pool.goal ? search_goal(experiment, pool.shape) : predict_peak_size(experiment, pool);
  recommendation.workload = pool.name;
  recommendation.task = pool.shape;
  recommendation.basis = Basis::predicted;
  if (pool.is_from_inconclusive_run) recommendation.unverified = {UnverifiedReason::unverified_input};
  return recommendation;
}

void run_plan(const std::vector<PlannedPool>& pools, double cpus, std::optional<int> current, RecordBuilder& builder) {
  auto& record = builder.record;
  double total_demand = 0;
  for (const auto& pool : pools) total_demand += compute_cpu_demand(pool);
  const auto unrated_count =
      static_cast<double>(std::ranges::count_if(pools, [](const auto& pool) { return !pool.goal; }));
  // Beside pools that would saturate the CPUs, those with a rate keep a quarter more than they need.
  const double rated_cpus = unrated_count > 0 ? std::min(1.25 * total_demand, 0.95 * cpus) : cpus;
  for (const auto& pool : pools) {
    const double demand = compute_cpu_demand(pool);
    const double share = !pool.goal         ? (cpus - rated_cpus) / unrated_count
                         : total_demand > 0 ? rated_cpus * demand / total_demand
                                            : cpus;
    // A pool's tasks run on whatever the others leave idle, which is more than its share.
    const double usable_cpus = pool.goal ? std::max({share, rated_cpus - (total_demand - demand), 1e-3}) : share;
    auto recommendation = predict_size(pool, usable_cpus, current, builder);
    recommendation.cpu_budget = share;
    search::apply_task_profile(search::make_task_profile(pool.shape.get_service_time(), pool.shape.wait),
                               recommendation);
    if (pools.size() == 1 && recommendation.size) {
      auto configuration = model::make_fixed_configuration(*recommendation.size);
      if (pool.goal) configuration.queue = format_queue(recommendation.queue_capacity);
      if (pool.goal) configuration.load = pool.goal->load;
      record.prediction = model::Predictor(pool.shape, record.seed)
                              .predict_summary(configuration, usable_cpus, model::Predictor::default_task_count);
    }
    builder.add_recommendation(std::move(recommendation));
  }
  if (pools.size() > 1 && total_demand > 0) {
    record.notes.push_back(fmt::format("At their rates the pools need {} of the {}.", format_number(total_demand),
                                       format_count(cpus, "CPU")));
  }
}

void plan_configuration(const PlannedPool& pool, const Configuration& configuration, double cpus,
                        RecordBuilder& builder) {
  auto& record = builder.record;
  const auto& prediction =
      record.prediction.emplace(model::Predictor(pool.shape, record.seed)
                                    .predict_summary(configuration, cpus, 12 * model::Predictor::default_task_count));
  const auto& trial = record.trials.emplace_back(
      MeasurementData{.workload = pool.name,
                      .configuration = configuration,
                      .predicted = true,
                      .throughput = prediction.throughput,
                      .latency = {prediction.latency},
                      .open_loop = {prediction.overloaded},
                      .cpu = {prediction.throughput * pool.shape.get_service_time().count()}});
  if (!pool.goal || !pool.goal->limit) return;
  Recommendation recommendation;
  recommendation.workload = pool.name;
  recommendation.basis = Basis::predicted;
  recommendation.cpu_budget = cpus;
  recommendation.goal = {.goal = *pool.goal,
                         .met = search::meets_goal(trial, *pool.goal) && prediction.rejected_fraction < 1e-6,
                         .latency = prediction.latency};
  if (pool.is_from_inconclusive_run) recommendation.unverified = {UnverifiedReason::unverified_input};
  builder.add_recommendation(std::move(recommendation));
}

PlannedPool extract_pool(const Record& record, const std::string& name, std::optional<Goal> goal) {
  std::vector<PlannedPool> pools;
  for (const auto& recommendation : record.recommendations) {
    if (recommendation.task || (recommendation.service && recommendation.wait)) {
      pools.push_back({recommendation.workload, extract_shape(recommendation, record), goal,
                       record.interrupted || recommendation.is_inconclusive()});
    }
  }
  // Without a rate, sampling gives a range of W/S but not one task's times. The peak's size depends only on W/S.
  for (const auto& group : record.thread_groups) {
    if (goal || !group.wait_service_ratio || std::ranges::count(pools, group.name, &PlannedPool::name) > 0) continue;
    if (name.empty() && !pools.empty()) break;
    const Seconds nominal_service = std::chrono::milliseconds(1);
    pools.push_back({group.name + " (S taken as 1 ms)",
                     {.cpu = nominal_service, .wait = nominal_service * group.wait_service_ratio->high},
                     std::nullopt,
                     true});
    if (group.name == name) return pools.back();
  }
  if (pools.empty())
    throw InputError("the run has no W and S for one task; give --cpu and --wait, or observe with --rate");
  if (name.empty() && pools.size() == 1) return pools.front();
  std::vector<std::string> names;
  for (const auto& pool : pools) {
    if (pool.name == name) return pool;
    names.push_back(pool.name);
  }
  throw InputError("choose a part of the run with --group: " + join(names, "; "));
}

}  // namespace pooltune::application
