// The readers behind parse_results. They throw InputError, or the JSON library's error for a malformed row.
#pragma once

#include <string_view>

#include "base/json_text.hpp"
#include "compare/results.hpp"

namespace pooltune::compare {

void read_google_benchmark(const Json& file, Results& results);
void read_jmh(const Json& file, Results& results);

/// Throws InputError unless `unit` is a time unit, such as `ms`.
double get_seconds_per_unit(std::string_view unit);
/// Copies those of the `keys` that `source` has into the results' context.
void copy_context(const Json& source, std::initializer_list<const char*> keys, Results& results);

}  // namespace pooltune::compare
