#include "application/goal_search.hpp"

#include <algorithm>
#include <cmath>

#include "application/goal_design.hpp"
#include "application/plan.hpp"
#include "application/size_search.hpp"
#include "model/queueing.hpp"

namespace pooltune::application {
namespace {

using namespace std::chrono_literals;

/// Long enough for the goal's percentile, within a share of the budget that leaves time for several rounds.
Seconds choose_goal_window(const Goal& goal, Load load, Seconds task_time, Seconds budget) {
  const Seconds sample_time(static_cast<double>(std::max<std::uint64_t>(goal.get_statistic().min_sample_count, 500)) /
                            load.rate);
  const auto window = std::min<Seconds>(std::max<Seconds>({2 * sample_time, 1s, 20 * task_time}), budget / 24);
  return load.arrivals == Arrivals::bursty ? Seconds(std::max(1.0, std::floor(window.count()))) : window;
}

}  // namespace

Recommendation search_goal(Experiment& experiment, const TaskShape& shape, int min_size) {
  const auto& options = experiment.get_options();
  const auto& traits = experiment.get_traits();
  const auto& budget = experiment.get_cpu_budget();
  auto& builder = experiment.get_builder();
  auto space = make_search_space(experiment, std::nullopt);
  space.min_size = std::max(space.min_size, min_size);
  if (space.is_deterministic) space.max_size = max_planned_threads;
  GoalDesign design(shape, *options.goal, budget.target, builder.record.seed);

  // The model chooses where a measured search starts. Trials may use more CPU than a smaller budget allows, and so pass
  // for the wrong reason, so the model must then agree.
  std::optional<GoalOutcome> within_budget;
  const double in_flight = design.compute_in_flight_count();
  space.initial_size = static_cast<int>(std::min<double>(in_flight + 1 + std::sqrt(in_flight) / 2, space.max_size));
  if (!space.is_deterministic) {
    const PlannedPool pool{traits.name, shape, options.goal};
    RecordBuilder scratch("plan", {}, builder.record.seed);
    const auto predicted = predict_size(pool, budget.target, std::nullopt, scratch);
    space.initial_size = std::min(predicted.size.value_or(space.initial_size), space.max_size);
    if (budget.is_below_available()) within_budget = predicted.goal;
    if (within_budget && !within_budget->met) return predict_size(pool, budget.target, options.current, builder);
    if (within_budget) space.min_size = std::min(space.max_size, std::max(space.min_size, *within_budget->min_threads));
  }
  // Little's law. A measured W may be somewhat too high, and the bound with it.
  space.max_insufficient_size = static_cast<int>(std::min<double>(in_flight * (space.is_deterministic ? 1
                                                                               : traits.shape         ? 0.95
                                                                                                      : 0.8),
                                                                  space.max_size - 1));

  const search::GoalProblem problem{design.get_goal(), space, budget, design.compute_capacity(space.initial_size),
                                    space.is_deterministic && in_flight <= 1000 ? 6 : 3};
  const Seconds time_budget = experiment.get_remaining_time();
  const auto start = Clock::now();
  const bool is_server = traits.reconfiguration_cost == target::ReconfigurationCost::restart;
  auto recommendation = search::find_goal_size(problem, builder.record.seed, [&](int size, Load load) {
    const auto window = choose_goal_window(problem.goal, load, shape.get_total_time(), time_budget);
    return experiment.run_trial(
        is_server ? Configuration{.size = size, .load = load} : design.make_configuration(size, load),
        {.duration = options.duration.value_or(window), .task_time = shape.get_total_time()});
  });
  if (auto& evidence = recommendation.evidence; evidence && evidence->time_factor)
    evidence->time_to_verify = Seconds(Clock::now() - start) * *evidence->time_factor;
  if (within_budget)
    recommendation.goal->highest_rate = std::min(recommendation.goal->highest_rate, within_budget->highest_rate);
  if (const auto ceiling = model::compute_ceiling(shape, budget.target);
      space.is_deterministic && !recommendation.size && problem.goal.load.rate >= ceiling.rate) {
    recommendation.limited_by = ceiling.bottleneck;
  }
  design.complete_recommendation(recommendation);
  if (recommendation.size && is_server)
    recommendation.notes.emplace_back("Only the size was tried on the server. The queue and the policy are predicted.");
  return recommendation;
}

}  // namespace pooltune::application
