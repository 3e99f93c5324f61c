#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "domain/measurement.hpp"
#include "load/trial_options.hpp"
#include "system/subprocess.hpp"

namespace pooltune::target {

/// The user's command, with `{n}` and other placeholders in it.
struct Program {
  bool has_placeholder(std::string_view parameter_name) const;

  system::CommandLine command;
  std::string prepare;  ///< runs before each trial, outside the measurement
  std::optional<Seconds> timeout;
  std::vector<int> cpus;  ///< the affinity mask; empty to inherit ours
};

/// `text` with the value of each parameter in place of `{name}`.
std::string substitute_placeholders(std::string text, const Configuration& configuration);

/// Measures a running program. It must call `on_poll` of the options that it is given several times a second.
using MeasureProgram = std::function<MeasurementData(system::Subprocess&, const load::TrialOptions&)>;

/// Runs the prepare command, starts the program, calls `measure` and terminates the program's tree. It enforces the
/// memory limit, adds the resource peaks to the result, and adds the last lines of output to a failure.
MeasurementData launch_program(const Program& program, const Configuration& configuration,
                               const load::TrialOptions& options, const MeasureProgram& measure);

}  // namespace pooltune::target
