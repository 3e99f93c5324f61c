#include "application/audit_baseline.hpp"

#include "application/plan.hpp"
#include "domain/labels.hpp"
#include "model/configuration.hpp"
#include "model/predictor.hpp"
#include "model/task.hpp"
#include "search/objective.hpp"
#include "system/topology.hpp"

namespace pooltune::application {
namespace {

Recommendation find_baseline_recommendation(const std::optional<TaskShape>& shape, const Record& saved,
                                            const std::optional<Goal>& goal, std::optional<double> cpus) {
  const bool is_unchanged = !goal && !cpus && saved.recommendations.size() == 1;
  if (is_unchanged && !saved.interrupted) return saved.recommendations.front();
  RecordBuilder builder("plan", {}, default_prediction_seed);
  builder.record.interrupted = saved.interrupted;
  if (saved.interrupted) return builder.add_recommendation({});
  if (saved.recommendations.size() == 1 && saved.recommendations.front().is_inconclusive())
    return saved.recommendations.front();
  if (!cpus) cpus = (saved.topology ? *saved.topology : system::detect_topology()).effective_cpus;
  run_plan({shape ? PlannedPool{model::format_task_shape(*shape), *shape, goal} : extract_pool(saved, "", goal)},
           cpus.value_or(1), std::nullopt, builder);
  return builder.record.recommendations.front();
}

}  // namespace

AuditBaseline make_audit_baseline(const std::optional<TaskShape>& shape, const Record& saved,
                                  const std::optional<Goal>& goal, std::optional<double> cpus) {
  AuditBaseline baseline{find_baseline_recommendation(shape, saved, goal, cpus)};
  const auto& recommendation = baseline.recommendation;
  if (!recommendation.goal || !recommendation.size || recommendation.is_inconclusive()) return baseline;
  // The size has its verdict already. The queue and the policy are at fault only if the model, which may be
  // approximate, agrees that the recommended settings meet the goal.
  baseline.do_settings_miss_goal = [task =
                                        recommendation.task ? *recommendation.task : extract_pool(saved, "", {}).shape,
                                    recommendation](Configuration pool) {
    const auto& baseline_goal = recommendation.goal->goal;
    model::Predictor predictor(task, default_prediction_seed);
    auto reference = model::make_fixed_configuration(*recommendation.size);
    reference.queue = format_queue(recommendation.queue_capacity);
    pool.load = reference.load = baseline_goal.load;
    return !search::meets_goal(predictor.predict_measurement(pool, recommendation.cpu_budget), baseline_goal) &&
           search::meets_goal(predictor.predict_measurement(reference, recommendation.cpu_budget), baseline_goal);
  };
  return baseline;
}

}  // namespace pooltune::application
