#pragma once

#include <optional>
#include <string>

#include "base/enum_names.hpp"
#include "domain/range.hpp"

namespace pooltune {

enum class GroupCondition { fine, idle, oversized, starved, throttled, unknown };

constexpr auto get_enum_names(GroupCondition) {
  using enum GroupCondition;
  return std::to_array<EnumName<GroupCondition>>({{fine, "fine"},
                                                  {idle, "idle"},
                                                  {oversized, "oversized"},
                                                  {starved, "starved"},
                                                  {throttled, "throttled"},
                                                  {unknown, "unknown"}});
}

/// The threads of a live process that share a name. Counts of threads in a state are averages over the sampling period.
struct ThreadGroup {
  std::string name;
  int threads = 0;
  double cpus_used = 0;
  double run_queue_threads = 0;
  double blocked_threads = 0;  ///< inside a task
  double idle_threads = 0;
  double uncertain_threads = 0;                     ///< blocked or idle
  std::optional<Range<double>> wait_service_ratio;  ///< absent for a group that used no CPU
  double cpu_budget = 0;
  std::optional<Range<int>> needed_size;  ///< for the present load
  std::optional<Range<int>> formula_size;
  GroupCondition condition = GroupCondition::unknown;
};

}  // namespace pooltune
