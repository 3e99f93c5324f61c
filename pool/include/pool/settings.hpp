#pragma once

// Parsers for options in text form. On invalid input, each throws std::invalid_argument with the expected format.

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "pool/options.hpp"

namespace pool {

/// A non-negative integer.
std::size_t parse_count(std::string_view text);
/// A number with the unit ns, us, ms, s, m or h. The unit is optional only for 0.
std::chrono::nanoseconds parse_duration(std::string_view text);
/// `bounded:N`, `unbounded`, `synchronous`, `priority` or `priority:N`.
Queue parse_queue(std::string_view text);
/// `abort`, `caller-runs`, `discard`, `discard-oldest` or `block`.
Rejection parse_rejection(std::string_view text);
/// `queue-first` or `threads-first`.
Growth parse_growth(std::string_view text);

/// Sets one of `core`, `max`, `queue`, `policy`, `keep-alive`, `growth`, `core-timeout`, `prestart`, `stack-bytes`.
void apply_setting(Options& options, std::string_view key, std::string_view value);

/// Parses lines of `name.key = value`, with the keys of `apply_setting`. Skips blank lines and `#` comments. Returns
/// the pools in order of first occurrence. Throws std::invalid_argument with the line number.
std::vector<Options> parse_pools(std::string_view settings);

}  // namespace pool
