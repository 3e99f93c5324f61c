#pragma once

#include <optional>

#include "domain/range.hpp"
#include "search/curve.hpp"
#include "search/search_space.hpp"

namespace pooltune::search {

/// The probability that `size` is sufficient, and that its decisive size is not.
double compute_right_probability(const Curve& curve, const SearchSpace& space, int size);

/// The sizes that are right with at least `min_probability`. Absent if there is none.
std::optional<Range<int>> find_likely_sizes(const Curve& curve, const SearchSpace& space, double min_probability);

/// The allowed size to recommend: the formula's if it is right, and otherwise the middle of those most likely to be.
/// `previous` stays unless another is clearly better, since a change discards its confirmation. Absent if no size is
/// sufficient.
std::optional<int> choose_candidate(const Curve& curve, const SearchSpace& space, std::optional<int> previous);

}  // namespace pooltune::search
