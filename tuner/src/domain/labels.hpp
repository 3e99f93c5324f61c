#pragma once

#include <optional>
#include <string>

#include "domain/configuration.hpp"
#include "domain/goal.hpp"

namespace pooltune {

/// `8`; `4:16` where the core size is below the maximum; `2 x 8` with another parameter, such as processes.
std::string format_size(const Configuration& configuration);
/// Such as `4:16 threads, bounded:100, abort, 800/s`.
std::string format_label(const Configuration& configuration);
/// Such as `p99 under 50 ms at 800/s`.
std::string format_label(const Goal& goal);

/// `bounded:N`, `synchronous` for 0, or `unbounded`.
std::string format_queue(std::optional<int> capacity);

}  // namespace pooltune
