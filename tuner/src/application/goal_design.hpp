#pragma once

#include <optional>

#include "domain/recommendation.hpp"
#include "model/predictor.hpp"
#include "search/goal_search.hpp"

namespace pooltune::application {

/// Turns a goal into configurations for one task, using the model. Measured and predicted searches share it, so they
/// choose the same queue and policy.
class GoalDesign {
 public:
  /// A goal without a latency limit gets three times the p99 that the model predicts with ample threads.
  GoalDesign(const TaskShape& shape, Goal goal, double cpus, std::uint64_t seed);

  const Goal& get_goal() const noexcept { return goal_; }
  /// By Little's law, at the goal's rate or at the highest that the task can reach.
  double compute_in_flight_count() const;
  /// The tasks per second that `size` threads can complete.
  double compute_capacity(int size) const;
  Configuration make_configuration(int size, Load load) const;

  /// Adds the settings with their rationale, or else the changes that would meet the goal.
  void complete_recommendation(Recommendation& recommendation);

 private:
  int compute_queue_capacity(int size) const;
  bool is_reachable(const TaskShape& shape, double cpus, double rate) const;
  void add_settings(Recommendation& recommendation) const;
  void add_remedies(Recommendation& recommendation);

  TaskShape shape_;
  Goal goal_;
  bool has_implied_limit_;
  double cpus_;

  std::uint64_t seed_;
  model::Predictor predictor_;
};

/// The described task that is nearest to a measured one.
TaskShape approximate_shape(Seconds service, Seconds wait, const std::optional<Latency>& run_time);

}  // namespace pooltune::application
