#pragma once

#include "model/predictor.hpp"
#include "target/target.hpp"

namespace pooltune::target {

/// A described task on a modelled machine. Nothing runs.
class SimulatedTarget final : public Target {
 public:
  SimulatedTarget(std::string name, const TaskShape& shape, double cpus, std::uint64_t seed)
      : Target({std::move(name), ReconfigurationCost::none, shape}), predictor_(shape, seed), cpus_(cpus) {}

 private:
  MeasurementData run_trial(const Configuration& configuration, const load::TrialOptions&) override {
    return *predictor_.predict_measurement(configuration, cpus_);
  }

  model::Predictor predictor_;
  double cpus_;
};

}  // namespace pooltune::target
