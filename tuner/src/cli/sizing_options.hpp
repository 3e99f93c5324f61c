#pragma once

#include <functional>
#include <optional>

#include "application/progress.hpp"
#include "application/search_options.hpp"
#include "cli/command.hpp"
#include "cli/goal_options.hpp"
#include "cli/output.hpp"

namespace pooltune::cli {

/// The options that the sizing commands share.
struct SizingOptions {
  using Measure = std::function<void(application::RecordBuilder&, application::Progress&)>;

  void declare_options(Command& command);
  /// Only those that also apply to a prediction.
  void declare_prediction_options(Command& command, int max_size);

  application::RecordBuilder start_record(const std::vector<std::string>& command_line,
                                          const std::vector<Path>& inputs = {});

  /// Starts a record of this machine, lets `measure` fill it under a progress display, and writes it.
  ExitStatus run_measurement(const std::vector<std::string>& command_line, const Measure& measure);

  application::SearchOptions search;
  GoalOptions goal;
  bool check = false;
  std::optional<std::uint64_t> seed;
  OutputOptions output;
};

/// The value of `--budget`, which also bounds the wait for any input that is read afterwards.
Seconds parse_budget(const std::string& text);

}  // namespace pooltune::cli
