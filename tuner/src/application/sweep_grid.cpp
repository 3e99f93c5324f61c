#include "application/sweep_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>

#include "base/errors.hpp"
#include "base/units.hpp"
#include "domain/measurement.hpp"
#include "model/configuration.hpp"

namespace pooltune::application {
namespace {

template <class Value, class Field>
void multiply_by_values(std::vector<Configuration>& configurations, const std::vector<Value>& values,
                        Field Configuration::*field) {
  if (values.empty()) return;
  std::vector<Configuration> product;
  for (const auto& configuration : configurations) {
    for (const auto& value : values) product.emplace_back(configuration).*field = value;
  }
  configurations = std::move(product);
}

/// Sizes around the number of tasks that a rate keeps in flight.
std::vector<int> list_sizes_for_load(double in_flight) {
  std::set<int> sizes;
  for (const double step : {0.75, 1.0, 1.25, 1.6, 2.5})
    sizes.insert(static_cast<int>(std::min<double>(in_flight * step + 1, SearchOptions::default_max_size)));
  return {sizes.begin(), sizes.end()};
}

std::vector<Range<int>> list_pool_sizes(const SweepGrid& grid, const SearchOptions& options, double cpus,
                                        const std::optional<search::TaskProfile>& profile, Seconds task_time) {
  auto pools = grid.pools;
  if (pools.empty()) {
    const int formula = profile ? search::compute_formula_size(*profile, cpus) : static_cast<int>(cpus) + 1;
    for (const int size : options.goal ? list_sizes_for_load(options.goal->load.rate * task_time.count())
                                       : list_geometric_sizes(cpus, formula))
      pools.push_back({size, size});
  }
  if (options.current &&
      std::ranges::none_of(pools, [&](auto pool) { return pool.low == options.current && pool.high == pool.low; })) {
    pools.push_back({*options.current, *options.current});
  }
  return pools;
}

}  // namespace

std::vector<int> list_geometric_sizes(double cpus, int formula_size) {
  const int max_size = std::min(4 * formula_size, SearchOptions::default_max_size);
  const int cpu_count = std::max(1, static_cast<int>(cpus));
  std::set<int> sizes{1, cpu_count, cpu_count + 1, std::min(formula_size, max_size), max_size};
  for (const double step : {1.2, 1.5, 2.25})
    sizes.insert(std::min(max_size, static_cast<int>(std::round(formula_size * step))));
  for (double size = std::min(formula_size, max_size) / 1.5; size > 1.5; size /= 1.5)
    sizes.insert(static_cast<int>(std::round(size)));
  return {sizes.begin(), sizes.end()};
}

std::vector<Configuration> list_variants(const SweepGrid& grid, std::vector<std::string>& notes) {
  std::vector configurations{model::make_fixed_configuration(1)};
  const bool has_long_tasks = grid.long_tasks.share > 0;
  multiply_by_values(
      configurations,
      grid.queues.empty() && has_long_tasks ? std::vector<std::string>{"unbounded", "priority"} : grid.queues,
      &Configuration::queue);
  multiply_by_values(configurations, grid.policies, &Configuration::policy);
  multiply_by_values(configurations, grid.growths, &Configuration::growth);
  multiply_by_values(configurations, grid.pinnings, &Configuration::pinned);
  std::set<std::string> refusals;
  std::erase_if(configurations, [&](const Configuration& variant) {
    try {
      model::to_pool_options(variant);
      return false;
    } catch (const InputError& error) {
      const std::string_view reason = error.what();
      refusals.insert(fmt::format("{} with {}{}", *variant.queue, *variant.policy, reason.substr(reason.find(':'))));
      return true;
    }
  });
  if (configurations.empty()) throw InputError(*refusals.begin());
  for (const auto& refusal : refusals) notes.push_back(fmt::format("Left out {}.", refusal));
  if (has_long_tasks) configurations.emplace_back(configurations.front()).layout = Layout::separate_pools;
  if (grid.thread_per_task) configurations.push_back({.layout = Layout::thread_per_task});
  multiply_by_values(configurations, grid.loads, &Configuration::load);
  return configurations;
}

std::vector<Configuration> expand_sizes(const std::vector<Configuration>& variants, const SweepGrid& grid,
                                        const SearchOptions& options, double cpus,
                                        const std::optional<search::TaskProfile>& profile, Seconds task_time) {
  const auto pools = list_pool_sizes(grid, options, cpus, profile, task_time);
  std::vector<Configuration> configurations;
  for (const auto& pool : pools) {
    for (auto configuration : variants) {
      // Under a rate, a thread for each task has no size, so it runs once.
      const bool has_no_size = configuration.layout == Layout::thread_per_task && configuration.load;
      if (!has_no_size) std::tie(configuration.core, configuration.size) = std::pair(pool.low, pool.high);
      if (!has_no_size || &pool == pools.data()) configurations.push_back(configuration);
    }
  }
  return configurations;
}

}  // namespace pooltune::application
