#pragma once

#include <algorithm>
#include <optional>

#include "domain/range.hpp"
#include "domain/recommendation.hpp"

namespace pooltune {

/// A right size reaches this share of peak throughput. The knee is the smallest size that does.
inline constexpr double right_share = 0.95;

/// A right size is at most 1.25 times the knee, plus 1. For a goal, the recommended size takes the knee's role.
inline int compute_max_right_size(int knee) { return knee + knee / 4 + 1; }

/// The smallest knee for which `size` is not too large.
inline int compute_min_knee(int size) { return std::max(1, ((size - 1) * 4 + 4) / 5); }

/// The one definition of right, too small and too large, for every command. `right_sizes` is absent where the run was
/// inconclusive; only a measured miss then gives a verdict.
inline SizeVerdict classify_size(int size, const std::optional<Range<int>>& right_sizes,
                                 SizeEvidence evidence = SizeEvidence::none) {
  if (evidence == SizeEvidence::insufficient) return SizeVerdict::too_small;
  if (evidence == SizeEvidence::excessive) return SizeVerdict::too_large;
  if (evidence == SizeEvidence::inconclusive || !right_sizes) return SizeVerdict::unknown;
  if (size < right_sizes->low) return SizeVerdict::too_small;
  return size > right_sizes->high ? SizeVerdict::too_large : SizeVerdict::right;
}

/// The same against a finished run, whose verdict on its own `--current` size stands.
inline SizeVerdict classify_size(int size, const Recommendation& recommendation) {
  if (recommendation.current && recommendation.current->size == size) return recommendation.current->verdict;
  // Beside the right sizes may lie a few that the trials did not rule out.
  if (const auto plausible = recommendation.evidence ? recommendation.evidence->plausible_sizes : std::nullopt;
      plausible && size >= plausible->low && size <= plausible->high &&
      classify_size(size, recommendation.right_sizes) != SizeVerdict::right) {
    return SizeVerdict::unknown;
  }
  if (recommendation.right_sizes || !recommendation.size || recommendation.is_inconclusive())
    return classify_size(size, recommendation.right_sizes);
  // A saved run for a goal may have no range.
  const auto min_size = recommendation.goal ? recommendation.goal->min_threads : std::nullopt;
  return classify_size(
      size, Range<int>{min_size.value_or(*recommendation.size), compute_max_right_size(*recommendation.size)});
}

}  // namespace pooltune
