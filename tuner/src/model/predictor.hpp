#pragma once

#include <cstdint>

#include "domain/measurement.hpp"
#include "domain/prediction.hpp"
#include "domain/task_shape.hpp"
#include "model/simulation.hpp"

namespace pooltune::model {

/// Predicts trials of one task: by a closed form where one holds, and otherwise by simulation.
class Predictor {
 public:
  static constexpr std::size_t default_task_count = 50'000;

  Predictor(const TaskShape& shape, std::uint64_t seed) : shape_(shape), simulator_(shape, seed) {}

  /// For the report on one configuration. A simulation runs at least `task_count` tasks.
  Prediction predict_summary(const Configuration& configuration, double cpus, std::size_t task_count);
  /// A predicted trial, for a search.
  Measurement predict_measurement(const Configuration& configuration, double cpus,
                                  std::size_t task_count = default_task_count);

 private:
  SimulationResult predict_closed_loop(int threads, double cpus, std::size_t task_count);
  SimulationResult predict_open_loop(const pool::Options& options, double cpus, Load load, std::size_t task_count);
  bool is_markovian(const pool::Options& options, double cpus, Load load) const;

  TaskShape shape_;
  Simulator simulator_;
};

}  // namespace pooltune::model
