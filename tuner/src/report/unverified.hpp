#pragma once

#include <optional>
#include <string>

#include "domain/recommendation.hpp"

namespace pooltune::report {

/// The clause that completes "It is not verified because", with the remedy. Absent unless the recommendation is
/// inconclusive.
std::optional<std::string> explain_unverified(const Recommendation& recommendation);

}  // namespace pooltune::report
