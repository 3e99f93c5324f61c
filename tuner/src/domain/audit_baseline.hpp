#pragma once

#include <functional>
#include <string>

#include "domain/configuration.hpp"
#include "domain/recommendation.hpp"

namespace pooltune {

/// What `audit` compares the configured pools with.
struct AuditBaseline {
  Recommendation recommendation;
  /// Predicts whether a pool's queue and policy make it miss the goal. Empty where there is no goal.
  std::function<bool(const Configuration&)> do_settings_miss_goal{};
  std::string pool{};  ///< the prefix of the one pool that it applies to; empty for all
};

}  // namespace pooltune
