#pragma once

#include <optional>

#include "base/enum_names.hpp"
#include "base/units.hpp"

namespace pooltune {

/// How a task's times vary around their means. The lognormal has a sigma of 1, so its p99 is 6.2 times its mean.
enum class Distribution { fixed, exponential, lognormal };

constexpr auto get_enum_names(Distribution) {
  using enum Distribution;
  return std::to_array<EnumName<Distribution>>(
      {{fixed, "fixed"}, {exponential, "exponential"}, {lognormal, "lognormal"}});
}

/// A task that computes, computes under a shared lock, then waits.
struct TaskShape {
  Seconds cpu{};
  Seconds lock{};
  Seconds wait{};
  std::optional<int> slots{};  ///< the wait holds one of this many permits
  Distribution distribution = Distribution::fixed;

  Seconds get_service_time() const { return cpu + lock; }
  Seconds get_total_time() const { return cpu + lock + wait; }
};

}  // namespace pooltune
