#pragma once

#include <functional>
#include <string>
#include <vector>

#include "domain/recommendation.hpp"

namespace pooltune::search {

/// A parameter other than `n`, and its values.
struct ParameterRange {
  std::string name;
  std::vector<int> values;     ///< in the order to try them
  bool is_extensible = false;  ///< the values are a default, so the search may go beyond them
};

/// Searches `n` with the other parameters fixed. `remaining_count` searches are still planned, this one included.
using SearchSize = std::function<Recommendation(const std::vector<Parameter>& parameters, int remaining_count)>;

/// Searches `n` at each combination of the values, and recommends the smallest that is within 3% of the best. It is not
/// verified if some parameter's value is at an edge of its range, beyond which a better or smaller one may lie.
Recommendation search_parameters(std::vector<ParameterRange> ranges, const SearchSize& search_size);

}  // namespace pooltune::search
