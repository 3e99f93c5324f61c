#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "domain/configuration.hpp"
#include "domain/goal.hpp"

namespace pooltune::cli {

/// `--rate`, `--slo` and `--arrivals`.
class GoalOptions {
 public:
  void declare_options(Command& command);
  /// At the first rate; absent without one. Throws InputError if the options contradict each other.
  std::optional<Goal> get_goal(bool allow_several_rates = false) const;
  std::vector<std::optional<Load>> list_loads() const;

 private:
  std::vector<double> rates_;
  std::optional<Arrivals> arrivals_;
  std::optional<Goal> slo_;
};

/// `p99=50ms`, as a goal with no rate.
Goal parse_slo(std::string_view text);

}  // namespace pooltune::cli
