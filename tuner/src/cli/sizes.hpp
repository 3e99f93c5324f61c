#pragma once

#include <string_view>
#include <vector>

#include "domain/range.hpp"

namespace pooltune::cli {

int parse_size(std::string_view text, int max_size);

/// A list of sizes (`8`), ranges (`1..64`) and core:max pairs (`4:16`), as cores and maxima, sorted and without
/// repeats.
std::vector<Range<int>> parse_pool_sizes(std::string_view text, int max_size);

/// The same without pairs.
std::vector<int> parse_sizes(std::string_view text);

/// Throws InputError if even this many threads are more than the process may start.
void require_thread_capacity(int threads);

int parse_seed(std::string_view text);

}  // namespace pooltune::cli
