#include "search/parameter_effect.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "stats/estimate.hpp"

namespace pooltune::search {

bool has_parameter_effect(std::span<const Measurement> trials, bool starts_with_first_run) {
  constexpr Seconds max_start_up_time = std::chrono::milliseconds(10);
  constexpr double min_score_ratio = 1.15;
  struct SizeResults {
    std::vector<double> throughputs;
    int thread_count = 0;
  };
  std::map<int, SizeResults> results;
  bool only_starts_up = true;
  // The first run may be the only one that found work to do, so it is no evidence.
  for (const auto& trial : trials.subspan(starts_with_first_run && !trials.empty() ? 1 : 0)) {
    if (trial->failure && !trial->failure->retried) return true;
    if (!trial->throughput) continue;
    auto& [throughputs, thread_count] = results[trial->configuration.size];
    throughputs.push_back(*trial->throughput);
    thread_count = std::max(thread_count, trial->peak.program_threads.value_or(0));
    only_starts_up = only_starts_up && trial->score == trial->window.count() && trial->window < max_start_up_time;
  }
  if (results.size() < 2) return true;
  if (only_starts_up) return false;

  const auto& [min_size, smallest] = *results.begin();
  const auto& [max_size, largest] = *results.rbegin();
  if (smallest.thread_count > 0 &&
      2 * (largest.thread_count - smallest.thread_count) >= std::min(max_size - min_size, 4))
    return true;
  // Throughput depends on the size if even the best run of the smallest or the largest size is clearly below another
  // size's median. Noise only slows runs down, so it rarely produces that.
  double peak = 0;
  for (const auto& [size, result] : results) peak = std::max(peak, stats::compute_median(result.throughputs));
  return peak >
         min_score_ratio * std::min(std::ranges::max(smallest.throughputs), std::ranges::max(largest.throughputs));
}

}  // namespace pooltune::search
