#include "search/parameter_search.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "domain/size_verdict.hpp"

namespace pooltune::search {
namespace {

using Combination = std::vector<Parameter>;
using Results = std::map<Combination, Recommendation>;

std::vector<Combination> list_combinations(const std::vector<ParameterRange>& ranges) {
  std::vector<Combination> combinations(1);
  for (const auto& range : ranges) {
    std::vector<Combination> product;
    for (const auto& combination : combinations) {
      for (const int value : range.values)
        product.emplace_back(combination).push_back(make_parameter(range.name, value));
    }
    combinations = std::move(product);
  }
  return combinations;
}

/// A process or a connection costs more than a thread, so a smaller combination wins unless it loses 3% of the peak.
const Recommendation& choose_combination(const Results& results) {
  double peak = 0;
  for (const auto& [combination, result] : results) peak = std::max(peak, result.peak_throughput.value_or(0));
  return std::ranges::max_element(results, {},
                                  [&](const auto& entry) {
                                    const auto& result = entry.second;
                                    const bool is_sufficient = result.throughput >= right_share * peak &&
                                                               result.peak_throughput >= 0.97 * peak;
                                    return std::tuple(is_sufficient, is_sufficient ? 0 : result.throughput.value_or(0));
                                  })
      ->second;
}

/// Absent if the chosen value of `range` has tried values on the sides that matter.
std::optional<Unverified> check_range_edge(const ParameterRange& range, int value) {
  const auto [low, high] = std::ranges::minmax(range.values);
  if (low == high) return std::nullopt;  // the user fixed it
  if (value == high) return Unverified{.reason = UnverifiedReason::range_edge, .parameter = range.name, .value = value};
  if (value == low && value > 1)
    return Unverified{
        .reason = UnverifiedReason::range_gap, .parameter = range.name, .values = Range<int>{1, value - 1}};
  return std::nullopt;
}

}  // namespace

Recommendation search_parameters(std::vector<ParameterRange> ranges, const SearchSize& search_size) {
  constexpr std::size_t max_extended_value_count = 8;
  Results results;
  for (;;) {
    auto pending = list_combinations(ranges);
    std::erase_if(pending, [&](const Combination& combination) { return results.contains(combination); });
    const bool may_extend = std::ranges::any_of(ranges, &ParameterRange::is_extensible);
    auto remaining_count = static_cast<int>(pending.size()) + (may_extend ? 1 : 0);
    for (const auto& combination : pending) {
      results[combination] = search_size(combination, remaining_count--);
      results[combination].parameters = combination;
    }

    auto best = choose_combination(results);
    best.sizes_tried = 0;
    for (const auto& [combination, result] : results) {
      best.sizes_tried += result.sizes_tried;
      // A combination that was cut short may have a higher peak than it showed.
      if (!best.unverified && result.unverified && result.unverified->reason == UnverifiedReason::budget_exhausted)
        best.unverified = result.unverified;
    }
    bool extended = false;
    for (std::size_t index = 0; index < ranges.size() && best.size; ++index) {
      auto& range = ranges[index];
      const int value = best.parameters[index].value;
      const auto edge = check_range_edge(range, value);
      if (edge && range.is_extensible && range.values.size() < max_extended_value_count) {
        range.values.push_back(edge->reason == UnverifiedReason::range_edge ? value + (value + 1) / 2 : value / 2);
        extended = true;
      } else if (edge) {
        best.unverified = edge;
        if (edge->reason == UnverifiedReason::range_edge) best.limited_by = Bottleneck::size_range;
      }
    }
    if (!best.size) best.parameters.clear();
    if (!extended) return best;
  }
}

}  // namespace pooltune::search
