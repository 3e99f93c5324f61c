#pragma once

#include <array>
#include <string>

#include "application/progress.hpp"
#include "application/record_builder.hpp"
#include "compare/verdicts.hpp"

namespace pooltune::application {

/// Two commands to compare: Google Benchmark programs, pooltune sweeps, or with `use_wall_time` any commands.
struct PairedCommands {
  std::array<std::string, 2> commands;  ///< old, then new
  bool use_wall_time = false;
  Seconds budget = std::chrono::minutes(2);
  compare::Gates gates{};
};

/// Throws InputError if a command cannot be run or gives no results, and MeasurementError if the old one fails.
void compare_commands(const PairedCommands& paired, RecordBuilder& builder, Progress& progress);

}  // namespace pooltune::application
