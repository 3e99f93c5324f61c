#include "search/candidate.hpp"

#include <algorithm>
#include <vector>

#include "domain/size_verdict.hpp"
#include "search/constants.hpp"

namespace pooltune::search {
namespace {

/// From half to twice the estimated knee, which holds every size that could be right. Above 200 they are 0.5% apart.
std::vector<int> list_sizes_near(int knee, int max_size) {
  std::vector<int> sizes;
  for (int size = std::max(1, knee / 2); size <= std::min(2 * knee + 1, max_size); size += 1 + size / 200)
    sizes.push_back(size);
  return sizes;
}

}  // namespace

double compute_right_probability(const Curve& curve, const SearchSpace& space, int size) {
  const int decisive_size = space.get_decisive_size(size);
  const double sufficient = curve.compute_reach_probability(size, right_share);
  if (decisive_size == 0) return sufficient;
  return sufficient * (1 - curve.compute_reach_probability(decisive_size, right_share));
}

std::optional<Range<int>> find_likely_sizes(const Curve& curve, const SearchSpace& space, double min_probability) {
  const auto knee = curve.find_crossing(right_share);
  std::optional<Range<int>> range;
  for (const int size : knee ? list_sizes_near(*knee, 2 * *knee + 1) : std::vector<int>()) {
    if (compute_right_probability(curve, space, size) >= min_probability) range = {range ? range->low : size, size};
  }
  return range;
}

std::optional<int> choose_candidate(const Curve& curve, const SearchSpace& space, std::optional<int> previous) {
  const auto knee = curve.find_crossing(right_share);
  if (!knee) return std::nullopt;
  auto sizes = list_sizes_near(*knee, curve.get_points().back().size);
  std::erase_if(sizes, [&](int size) { return !space.contains(size) || curve.estimate_share(size) < right_share; });
  if (sizes.empty()) return space.round_up(*knee).value_or(*space.round_down(*knee));

  const auto compute_probability = [&](int size) { return compute_right_probability(curve, space, size); };
  const double best = compute_probability(std::ranges::max(sizes, {}, compute_probability));
  const auto is_within = [&](std::optional<int> size, double error_ratio) {
    return size && space.contains(*size) && curve.estimate_share(*size) >= right_share &&
           compute_probability(*size) >= std::max(best / 2, std::min(target_probability, 1 - error_ratio * (1 - best)));
  };
  if (is_within(space.preferred_size, 1) && compute_probability(*space.preferred_size) >= target_probability)
    return space.preferred_size;
  if (is_within(previous, 2)) return previous;
  std::erase_if(sizes, [&](int size) { return compute_probability(size) < best - 0.01; });
  return sizes[sizes.size() / 2];
}

}  // namespace pooltune::search
