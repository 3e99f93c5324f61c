#include "application/goal_design.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/enum_names.hpp"
#include "base/units.hpp"
#include "domain/goal.hpp"
#include "domain/labels.hpp"
#include "domain/measurement.hpp"
#include "domain/recommendation.hpp"
#include "domain/task_shape.hpp"
#include "model/arrivals.hpp"
#include "model/configuration.hpp"
#include "model/predictor.hpp"
#include "model/queueing.hpp"
#include "record/record.hpp"
#include "search/goal_search.hpp"
#include "search/task_profile.hpp"

namespace pooltune::application {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t estimate_task_count = 10'000;

std::uint64_t read_default_stack_bytes() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  std::size_t bytes = 0;
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return bytes;
}

int compute_ample_count(double load) { return static_cast<int>(std::min(1e8, load + 4 * std::sqrt(load) + 2)); }

/// The first of `from` and four larger counts for which `is_sufficient` holds.
std::optional<int> find_sufficient_count(double from, const std::function<bool(int)>& is_sufficient) {
  auto count = static_cast<int>(std::min(from, 1e8));
  for (int step = 0; step < 5; ++step, count += std::max(1, count * step / 6)) {
    if (is_sufficient(count)) return count;
  }
  return std::nullopt;
}

}  // namespace

TaskShape approximate_shape(Seconds service, Seconds wait, const std::optional<Latency>& run_time) {
  const double tail = run_time ? run_time->p95 / run_time->mean : 1;  // 3 for exponential times
  return {.cpu = service, .wait = wait, .distribution = tail < 1.7 ? Distribution::fixed : Distribution::exponential};
}

GoalDesign::GoalDesign(const TaskShape& shape, Goal goal, double cpus, std::uint64_t seed)
    : shape_(shape),
      goal_(goal),
      has_implied_limit_(!goal.limit),
      cpus_(cpus),

      seed_(seed),
      predictor_(shape, seed) {
  if (!has_implied_limit_) return;
  auto ample =
      model::make_fixed_configuration(compute_ample_count(1.5 * goal.load.rate * shape.get_total_time().count()));
  ample.load = {std::min(goal.load.rate, 0.97 * model::compute_ceiling(shape, cpus).rate), goal.load.arrivals};
  const Seconds expected =
      goal_.select_latency(*predictor_.predict_measurement(ample, cpus, estimate_task_count)->latency.total);
  goal_.limit = std::max<Seconds>(3 * expected, expected + 5ms);
}

double GoalDesign::compute_capacity(int size) const {
  return std::min(size / shape_.get_total_time().count(), model::compute_ceiling(shape_, cpus_).rate);
}

int GoalDesign::compute_queue_capacity(int size) const {
  return static_cast<int>(std::clamp(compute_capacity(size) * goal_.limit->count(), 1.0, 1e6));
}

Configuration GoalDesign::make_configuration(int size, Load load) const {
  auto configuration = model::make_fixed_configuration(size);
  configuration.queue = format_queue(compute_queue_capacity(size));
  configuration.load = load;
  return configuration;
}

double GoalDesign::compute_in_flight_count() const {
  return std::min(goal_.load.rate, model::compute_ceiling(shape_, cpus_).rate) * shape_.get_total_time().count();
}

bool GoalDesign::is_reachable(const TaskShape& shape, double cpus, double rate) const {
  if (rate >= model::compute_ceiling(shape, cpus).rate) return false;
  auto ample = model::make_fixed_configuration(compute_ample_count(
      (goal_.load.arrivals == Arrivals::bursty ? model::burst_factor : 1) * rate * shape.get_total_time().count()));
  ample.load = {rate, goal_.load.arrivals};
  return search::meets_goal(model::Predictor(shape, seed_).predict_measurement(ample, cpus, estimate_task_count),
                            goal_);
}

void GoalDesign::complete_recommendation(Recommendation& recommendation) {
  recommendation.cpu_budget = cpus_;
  search::apply_task_profile(search::make_task_profile(shape_.get_service_time(), shape_.wait), recommendation);
  if (has_implied_limit_) {
    recommendation.notes.push_back(fmt::format(
        "No --slo was given, so the goal is {}: well above what ample threads would give.", format_label(goal_)));
  }
  if (recommendation.size) return add_settings(recommendation);
  if (!recommendation.unverified) add_remedies(recommendation);
}

void GoalDesign::add_settings(Recommendation& recommendation) const {
  const int size = *recommendation.size;
  recommendation.core = recommendation.max = size;
  recommendation.queue_capacity = compute_queue_capacity(size);
  recommendation.policy = model::make_fixed_configuration(size).policy;
  recommendation.keep_alive = 60s;
  auto& outcome = *recommendation.goal;
  outcome.stack_bytes = read_default_stack_bytes() * size;
  outcome.queue_bytes = std::uint64_t{64} * *recommendation.queue_capacity;
  const int min_threads = std::min(size, outcome.min_threads.value_or(size));
  outcome.reasons = {
      {"core", fmt::format("{} busy on average; the goal takes {}{}",
                           format_number(goal_.load.rate * shape_.get_total_time().count()), min_threads,
                           size > min_threads ? fmt::format(", and headroom {} more", size - min_threads) : "")},
      {"max", "more would start only once the queue is full, when the goal is already missed"},
      {"queue",
       fmt::format("what the pool clears in {}; a task behind more would be too late", format_time(*goal_.limit))},
      {"policy", "a full queue slows the submitter, and loses no task"},
      {"keep-alive", "it has no effect while max equals core"}};
}

void GoalDesign::add_remedies(Recommendation& recommendation) {
  auto& remedies = recommendation.goal->remedies;
  const double rate = goal_.load.rate;
  const auto single_task =
      predictor_.predict_measurement(model::make_fixed_configuration(1), std::max(cpus_, 1.0), estimate_task_count);
  if (goal_.select_latency(*single_task->latency.total) > *goal_.limit) {
    recommendation.limited_by = Bottleneck::unknown;
    remedies.push_back(fmt::format("a faster task or a looser goal: without any queueing, its {} is {}",
                                   to_name(goal_.percentile),
                                   format_time(goal_.select_latency(*single_task->latency.total))));
    return;
  }
  if (recommendation.limited_by == Bottleneck::size_range) remedies.emplace_back("more threads than --sizes allows");

  // Both may be insufficient, so each is searched with the other ample.
  auto relaxed_shape = shape_;
  relaxed_shape.slots.reset();
  const double cpu_demand = rate * shape_.get_service_time().count();
  const double ample_cpus = std::max<double>(cpus_, compute_ample_count(cpu_demand));
  if (!is_reachable(relaxed_shape, cpus_, rate)) {
    const auto cpus = find_sufficient_count(std::max(cpus_, cpu_demand / 0.9) + 1,
                                            [&](int count) { return is_reachable(relaxed_shape, count, rate); });
    if (cpus)
      remedies.push_back(fmt::format("{} to fill, where the budget is {} (predicted)", format_count(*cpus, "CPU"),
                                     format_number(cpus_)));
    if (!cpus && shape_.lock > 0s)
      remedies.push_back(fmt::format("less time under the lock, which passes at most {} tasks/s",
                                     format_number(1 / shape_.lock.count())));
  }
  if (shape_.slots && !is_reachable(shape_, ample_cpus, rate)) {
    const auto slots =
        find_sufficient_count(std::max<double>(*shape_.slots, rate * shape_.wait.count() / 0.9) + 1, [&](int count) {
          relaxed_shape.slots = count;
          return is_reachable(relaxed_shape, ample_cpus, rate);
        });
    if (slots)
      remedies.push_back(
          fmt::format("{}, where there are {} (predicted)", format_count(*slots, "connection"), *shape_.slots));
  }
  if (remedies.empty() && recommendation.limited_by == Bottleneck::shared_resource) {
    remedies.emplace_back("more of what the tasks share, such as connections: the CPUs are not the limit");
  }
  if (const auto rate_per_replica = recommendation.goal->highest_rate) {
    remedies.push_back(fmt::format(
        "{}, since one holds the goal up to {}/s{}", format_count(std::ceil(rate / *rate_per_replica), "replica"),
        format_number(*rate_per_replica),
        recommendation.limited_by == Bottleneck::shared_resource ? ", if each has its own lock or connections" : ""));
  }
}

}  // namespace pooltune::application
