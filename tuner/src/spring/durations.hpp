#pragma once

#include <optional>
#include <string_view>

#include "base/units.hpp"

namespace pooltune::spring {

/// A duration as Spring Boot reads it: an integer with ns, us, ms, s, m, h or d; one without a unit, in milliseconds;
/// or ISO 8601, such as PT1M30S. Absent for anything else, `1.5s` included.
std::optional<Seconds> parse_spring_duration(std::string_view text);

/// A decimal integer with an optional sign, as Java parses it. The range is not checked.
std::optional<double> parse_java_integer(std::string_view text);

}  // namespace pooltune::spring
