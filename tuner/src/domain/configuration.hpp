#pragma once

#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "base/enum_names.hpp"
#include "domain/parameter.hpp"

namespace pooltune {

/// Bursty arrivals are Poisson at three times the rate for the first fifth of each second, and at half for the rest.
enum class Arrivals { poisson, constant, bursty };

constexpr auto get_enum_names(Arrivals) {
  using enum Arrivals;
  return std::to_array<EnumName<Arrivals>>({{poisson, "poisson"}, {constant, "constant"}, {bursty, "bursty"}});
}

/// Open-loop load: tasks arrive independently of completions.
struct Load {
  auto operator<=>(const Load&) const = default;

  double rate = 0;
  Arrivals arrivals = Arrivals::poisson;
};

/// The executors that run the tasks.
enum class Layout { one_pool, separate_pools, thread_per_task };

constexpr auto get_enum_names(Layout) {
  using enum Layout;
  return std::to_array<EnumName<Layout>>(
      {{one_pool, "one-pool"}, {separate_pools, "separate-pools"}, {thread_per_task, "thread-per-task"}});
}

/// What a target applies for one trial. The strings are as the user typed them, and absent for an external program.
struct Configuration {
  auto operator<=>(const Configuration&) const = default;

  int get_process_count() const { return find_value(parameters, ParameterRole::processes).value_or(1); }

  int size = 0;  ///< the parameter `n`: the pool's maximum, in each process
  std::optional<int> core{};
  std::optional<std::string> queue{};
  std::optional<std::string> policy{};
  std::optional<std::string> growth{};
  bool pinned = false;
  Layout layout = Layout::one_pool;
  std::vector<Parameter> parameters{};  ///< those other than `n`
  std::optional<Load> load{};           ///< absent for a closed loop
  std::optional<std::string> name{};    ///< of a pool from a settings file
};

}  // namespace pooltune
