#pragma once

#include <optional>

#include "search/curve.hpp"
#include "search/search_space.hpp"

namespace pooltune::search {

/// The next size by doubling or halving, until some size works and a smaller one is insufficient.
std::optional<int> find_bracket_size(const Curve& curve, const SearchSpace& space);

/// A larger size while the score still rises, or else one in a gap that could hide a higher score.
std::optional<int> find_peak_candidate(const Curve& curve, const SearchSpace& space);

/// The next size up to `examined_multiple` times the one where the score levelled off.
std::optional<int> find_distant_size(const Curve& curve, const SearchSpace& space);

/// The score had not levelled off by the largest size that worked.
bool is_still_rising(const Curve& curve);

}  // namespace pooltune::search
