#pragma once

#include <optional>
#include <string>
#include <vector>

#include "application/search_options.hpp"
#include "search/task_profile.hpp"
#include "target/pool_target.hpp"

namespace pooltune::application {

/// Every combination of these is run. An empty list means the default.
struct SweepGrid {
  static constexpr std::size_t max_trial_count = 100'000;

  std::vector<Range<int>> pools{};  ///< core and maximum; the default is a geometric series through the formula's size
  std::vector<std::string> queues{};
  std::vector<std::string> policies{};
  std::vector<std::string> growths{};
  std::vector<bool> pinnings{};
  std::vector<std::optional<Load>> loads{};  ///< the default is a closed loop
  bool thread_per_task = false;              ///< also run without a pool
  target::LongTasks long_tasks{};            ///< also run them in a pool of their own
  int repeat_count = 3;
};

/// Sizes about a factor of 1.5 apart from 1 to four times the formula's, including N, N+1 and the formula's.
std::vector<int> list_geometric_sizes(double cpus, int formula_size);

/// Every combination but the size. Those that a pool would reject are omitted, with a note. Throws InputError if none
/// remains.
std::vector<Configuration> list_variants(const SweepGrid& grid, std::vector<std::string>& notes);

/// Each variant at each of the grid's sizes and the current one. The default sizes suit the formula, or a goal's rate.
std::vector<Configuration> expand_sizes(const std::vector<Configuration>& variants, const SweepGrid& grid,
                                        const SearchOptions& options, double cpus,
                                        const std::optional<search::TaskProfile>& profile, Seconds task_time);

}  // namespace pooltune::application
