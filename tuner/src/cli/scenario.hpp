#pragma once

#include <optional>
#include <string>
#include <vector>

#include "application/plan.hpp"

namespace pooltune::cli {

/// Several pools on one machine.
struct Scenario {
  std::optional<double> cpus;
  std::vector<application::PlannedPool> pools;
};

/// TOML with a section for each pool, whose keys are the task and goal options. Throws InputError.
Scenario parse_scenario(const std::string& text);

}  // namespace pooltune::cli
