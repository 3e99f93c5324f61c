#pragma once

#include <optional>
#include <vector>

#include "base/units.hpp"
#include "domain/goal.hpp"
#include "search/parameter_search.hpp"

namespace pooltune::application {

/// The options that every sizing command shares.
struct SearchOptions {
  static constexpr int default_max_size = 1024;
  static constexpr int max_measured_size = 32768;

  int get_max_size() const { return sizes.empty() ? default_max_size : sizes.back(); }

  std::optional<double> cpus{};
  double utilization = 1;
  std::vector<int> sizes{};  ///< ascending; empty is 1 to `default_max_size`
  std::vector<search::ParameterRange> parameters{};
  std::optional<int> current{};
  std::optional<Seconds> budget{};    ///< for the whole experiment
  std::optional<Seconds> duration{};  ///< for one trial
  std::optional<Goal> goal{};
  std::optional<double> max_memory_bytes{};
  int warm_up_count = 0;             ///< initial runs that are no evidence
  bool is_warm_up_required = false;  ///< even where a run takes much of the budget
};

}  // namespace pooltune::application
