#include "search/peak_search.hpp"

#include <algorithm>
#include <cmath>

#include "domain/size_verdict.hpp"
#include "search/bottleneck.hpp"
#include "search/bracket.hpp"
#include "search/constants.hpp"
#include "search/summary.hpp"

namespace pooltune::search {

Recommendation find_peak_size(const SearchSpace& space, const CpuBudget& budget, std::vector<Observation> observations,
                              std::uint64_t seed, const RunTrial& run_trial) {
  auto result = search_size(space, PeakThroughput(budget), std::move(observations), seed, run_trial);
  auto& recommendation = result.recommendation;
  const auto& curve = result.curve;
  recommendation.cpu_budget = budget.target;
  if (!recommendation.size) return recommendation;
  recommendation.peak_throughput = std::exp(curve.get_reference().mean);
  recommendation.throughput =
      *recommendation.peak_throughput * std::min(1.0, curve.estimate_share(*recommendation.size));

  std::vector<Measurement> trials;
  trials.reserve(result.observations.size());
  for (const auto& observation : result.observations) trials.push_back(observation.trial);
  auto summaries = summarize_trials(trials);
  std::ranges::stable_sort(summaries, {}, [](const Measurement& summary) { return summary->configuration.size; });
  std::vector<Measurement> sufficient;
  auto& evidence = *recommendation.evidence;
  for (const auto& summary : summaries) {
    const int size = summary->configuration.size;
    if (curve.estimate_share(size) >= right_share) sufficient.push_back(summary);
    if (size <= curve.get_best_point().size || evidence.min_failed_size) continue;
    if (!summary->failure) {
      if (curve.compute_reach_probability(size, right_share) <= 1 - target_probability)
        evidence.declines_after = curve.get_best_point().size;
    } else if (summary->failure->kind != FailureKind::out_of_memory) {
      evidence.min_failed_size = size;
      evidence.failed_sizes_hang = summary->failure->kind == FailureKind::timeout;
    }
  }

  const auto diagnosis = diagnose_bottleneck(summaries, sufficient, budget);
  recommendation.peak_cpus_used = diagnosis.cpus_used;
  evidence.saturates_one_cpu = diagnosis.saturates_one_cpu;
  recommendation.limited_by = diagnosis.bottleneck;
  const auto has_reason = [&](UnverifiedReason reason) {
    return recommendation.unverified && recommendation.unverified->reason == reason;
  };
  if (diagnosis.bottleneck == Bottleneck::harness) {
    recommendation.unverified = {UnverifiedReason::harness_bound};
  } else if (has_reason(UnverifiedReason::memory_limit)) {
    recommendation.limited_by = Bottleneck::memory;
  } else if (has_reason(UnverifiedReason::range_edge)) {
    recommendation.limited_by = Bottleneck::size_range;
  } else if (diagnosis.bottleneck == Bottleneck::shared_resource && is_still_rising(curve)) {
    recommendation.limited_by = Bottleneck::unknown;
    evidence.saturates_one_cpu = false;
  }
  return recommendation;
}

}  // namespace pooltune::search
