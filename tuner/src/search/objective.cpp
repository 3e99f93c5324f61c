#include "search/objective.hpp"

#include <algorithm>

#include "domain/size_verdict.hpp"
#include "search/constants.hpp"

namespace pooltune::search {

bool has_meaningful_cpu_usage(const Measurement& trial) {
  return trial->cpu.tasks && (!trial->score || trial->window >= std::chrono::milliseconds(50));
}

double PeakThroughput::compute_score(const Measurement& trial) const {
  const bool exceeds_budget =
      budget_.is_below_available() && has_meaningful_cpu_usage(trial) && trial->cpu.tasks > budget_.target;
  return trial->throughput.value() * (exceeds_budget ? budget_.target / *trial->cpu.tasks : 1);
}

bool PeakThroughput::is_saturated(const Measurement& trial) const {
  return has_meaningful_cpu_usage(trial) && (trial->cpu.get_total() >= saturated_cpu_share * budget_.available ||
                                             trial->cpu.tasks >= saturated_cpu_share * budget_.target);
}

double LatencySlo::compute_score(const Measurement& trial) const {
  // Beyond a miss by this much, a latency is mostly a measure of the trial's length.
  constexpr double min_score = 0.86;
  const auto& latency = trial->latency;
  if (!meets_goal(trial, {goal_.load})) return min_score;
  if (!goal_.limit) return 1;
  const Seconds total = goal_.select_latency(*latency.total);
  const Seconds run_time = std::min(latency.run ? goal_.select_latency(*latency.run) : latency.total->p50, total);
  if (run_time >= *goal_.limit) return std::max(min_score, min_verified_share - 0.1 * (total / *goal_.limit - 1));
  return std::max(min_score, min_verified_share + 0.1 * (*goal_.limit - total) / (*goal_.limit - run_time));
}

/// Where no size has full headroom, those near the best are sufficient, as long as they meet the goal.
double LatencySlo::compute_reference(double best_score) const {
  return std::clamp(best_score - 0.01, min_verified_share + 0.002, right_share) / right_share;
}

bool LatencySlo::is_saturated(const Measurement& trial) const {
  const auto& latency = trial->latency;
  const bool has_idle_threads = !trial->open_loop.overloaded && latency.queue && latency.total &&
                                goal_.select_latency(*latency.queue) < 0.03 * goal_.select_latency(*latency.total);
  return has_idle_threads || compute_score(trial) >= right_share + 0.01 ||
         trial->cpu.get_total() >= saturated_cpu_share * budget_.available;
}

/// Interference only adds latency, so a trial that had headroom in spite of it is still evidence.
bool LatencySlo::is_reliable(const Measurement& trial) const {
  return !trial->host.disturbed || compute_score(trial) >= max_verified_share;
}

bool meets_goal(const Measurement& trial, const Goal& goal) {
  // Unfinished tasks enter the percentiles with their age, which is only a lower bound.
  const auto& counts = trial->counts;
  const bool all_served = counts.rejected + counts.discarded == 0 && counts.unfinished * 1000 <= counts.submitted;
  // By Little's law. A short trial can miss a slight overload.
  const auto& load = trial->configuration.load;
  const auto& run_time = trial->latency.run;
  const bool has_capacity = !load || !run_time || load->rate * run_time->mean.count() < trial->configuration.size;
  return trial->latency.total && !trial->open_loop.overloaded && all_served && has_capacity &&
         (!goal.limit || goal.select_latency(*trial->latency.total) <= *goal.limit);
}

bool meets_goal_with_headroom(const Measurement& trial, const Goal& goal) {
  return LatencySlo(goal, {}).compute_score(trial) >= right_share;
}

}  // namespace pooltune::search
