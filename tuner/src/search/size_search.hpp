#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "domain/recommendation.hpp"
#include "search/curve.hpp"
#include "search/objective.hpp"
#include "search/search_space.hpp"

namespace pooltune::search {

/// Runs one trial, which belongs to `round`. Returns nothing when the search has to stop.
using RunTrial = std::function<std::optional<Measurement>(int size, int round)>;

struct SearchResult {
  /// The size, the right sizes, the evidence, the current size and the reason if it is not verified. Without a size or
  /// a reason, no size is sufficient.
  Recommendation recommendation;
  std::vector<Observation> observations;
  Curve curve;
};

/// The one search for every target and objective. It brackets the peak, locates a candidate, and confirms that on fresh
/// rounds in random order; when the estimates move away from the candidate, it locates again. `observations` are any
/// trials that ran before.
SearchResult search_size(const SearchSpace& space, const Objective& objective, std::vector<Observation> observations,
                         std::uint64_t seed, const RunTrial& run_trial);

}  // namespace pooltune::search
