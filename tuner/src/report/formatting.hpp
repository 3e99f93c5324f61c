#pragma once

// Formatting that several sections or output formats share.
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "domain/parameter.hpp"
#include "domain/recommendation.hpp"
#include "domain/topology.hpp"

namespace pooltune::report {

/// `format(*value)`, or `-` if `value` is absent.
template <class T, class Format>
std::string format_optional(const std::optional<T>& value, Format format) {
  return value ? format(*value) : "-";
}

/// W/S. A ratio below 0.005 is measurement noise, and is formatted as 0.
std::string format_ratio(double ratio);
std::string format_byte_count(std::uint64_t bytes);
/// One sentence: N, and its source.
std::string describe_cpu_budget(const Topology& topology);
/// Indents each line by four spaces: a code block, both in a terminal and in Markdown.
std::string indent_lines(const std::string& text);

struct Noun {
  std::string_view singular;
  std::string_view plural;
};

/// What a parameter with `role` counts.
Noun get_role_noun(ParameterRole role);
/// `8 threads`, `2 workers with 8 threads each`, `8 threads and batch = 16`. Requires `recommendation.size`.
std::string format_recommended_size(const Recommendation& recommendation);
/// The title of a column of `format_size` values: `threads`, `workers x threads`.
std::string format_size_title(std::span<const Parameter> parameters, ParameterRole size_role);

}  // namespace pooltune::report
