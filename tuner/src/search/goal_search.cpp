#include "search/goal_search.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "domain/size_verdict.hpp"
#include "search/size_search.hpp"
#include "search/summary.hpp"

namespace pooltune::search {
namespace {

/// What follows the search: the range of right sizes, the current size, the highest rate, or why no size suffices.
class GoalAssessment {
 public:
  GoalAssessment(const GoalProblem& problem, const RunLoadedTrial& run_trial, const SearchResult& search)
      : problem_(problem), goal_(problem.goal), run_trial_(run_trial), result_(search.recommendation) {
    std::vector<Measurement> trials;
    trials.reserve(search.observations.size());
    for (const auto& observation : search.observations) trials.push_back(observation.trial);
    for (const auto& summary : summarize_trials(trials)) summaries_.emplace(summary->configuration.size, summary);
    result_.goal = {goal_, result_.size.has_value()};
    if (result_.size) result_.goal->min_threads = problem.space.round_up(*search.curve.find_crossing(right_share));
    if (problem.space.current_size) result_.current = {*problem.space.current_size};
  }

  Recommendation build_recommendation() {
    if (result_.size) {
      describe_size(*result_.size);
    } else {
      diagnose_unmet_goal();
    }
    result_.sizes_tried = static_cast<int>(summaries_.size());
    return result_;
  }

 private:
  void describe_size(int size) {
    result_.limited_by = Bottleneck::load;
    if (summaries_.contains(size)) {
      const auto& summary = summaries_.at(size);
      result_.throughput = summary->throughput;
      result_.goal->latency = summary->latency.total;
      if (!result_.unverified && summary->counts.completed < goal_.get_statistic().min_sample_count)
        result_.unverified = {.reason = UnverifiedReason::too_few_samples, .sample_count = summary->counts.completed};
    }
    find_right_sizes(size);
    if (goal_.load.arrivals != Arrivals::bursty) run_trial_(size, {goal_.load.rate, Arrivals::bursty});
    const double capacity = problem_.capacity * std::max(1.0, static_cast<double>(size) / problem_.space.initial_size);
    find_highest_rate(size, goal_.load.rate, std::max(capacity, 1.1 * goal_.load.rate));
  }

  std::optional<Measurement> find_or_measure(int size) {
    if (summaries_.contains(size)) return summaries_.at(size);
    auto trial = run_trial_(size, goal_.load);
    if (trial) summaries_.emplace(size, *trial);
    return trial;
  }

  /// The size nearest to `limit` that meets the goal, by bisection from `passing`, which does.
  int find_last_passing_size(int passing, int limit) {
    const auto is_passing = [&](int size) {
      const auto trial = find_or_measure(size);
      return trial && meets_goal(*trial, goal_);
    };
    if (limit == passing || (limit > passing && is_passing(limit))) return limit;
    for (int failing = limit > passing ? limit : limit - 1; std::abs(failing - passing) > 1 + passing / 200;) {
      const int middle = (passing + failing) / 2;
      (is_passing(middle) ? passing : failing) = middle;
    }
    return passing;
  }

  /// A size in use is right if it meets the goal, even without headroom.
  void find_right_sizes(int size) {
    Range<int> range{std::min(size, result_.goal->min_threads.value_or(size)), compute_max_right_size(size)};
    if (problem_.space.is_deterministic) {
      range = {find_last_passing_size(size, std::min(size, problem_.space.max_insufficient_size + 1)),
               find_last_passing_size(size, range.high)};
    } else {
      if (result_.current && result_.current->size != size) result_.current->evidence = assess_current_size(size);
      for (auto entry = summaries_.lower_bound(size); entry != summaries_.begin();) {
        if (--entry; !meets_goal(entry->second, goal_)) break;
        range.low = std::min(range.low, entry->first);
      }
    }
    result_.right_sizes = range;
    if (!result_.unverified) result_.evidence->plausible_sizes.reset();  // they describe the knee, and not this range
  }

  SizeEvidence assess_current_size(int recommended_size) {
    const int size = result_.current->size;
    const auto trial = find_or_measure(size);
    if (trial && meets_goal(*trial, goal_)) return SizeEvidence::none;
    if (size <= problem_.space.max_insufficient_size) return SizeEvidence::insufficient;
    if (!trial || (*trial)->host.disturbed) return SizeEvidence::inconclusive;
    if (size < recommended_size) return SizeEvidence::insufficient;
    return size > compute_max_right_size(recommended_size) ? SizeEvidence::excessive : SizeEvidence::inconclusive;
  }

  /// The goal holds at `low`, unless that is 0, and does not at `high`.
  void find_highest_rate(int size, double low, double high) {
    if (low > 0) result_.goal->highest_rate = low;
    for (int step = 0; step < problem_.rate_trial_count && high > 1.02 * low; ++step) {
      const double rate = low > 0 ? std::sqrt(low * high) : high * (step == 0 ? 0.75 : 0.5);
      const auto trial = run_trial_(size, {rate, goal_.load.arrivals});
      if (!trial) return;
      // Below a goal that was missed, the rate is a recommendation, and needs the same headroom.
      ((result_.size ? meets_goal : meets_goal_with_headroom)(*trial, goal_) ? low : high) = rate;
      if (low > 0) result_.goal->highest_rate = low;
    }
  }

  /// The size that came nearest to the goal.
  std::optional<Measurement> find_closest_summary() const {
    const auto compute_rank = [&](const Measurement& trial) {
      const bool overloaded = trial->open_loop.overloaded;
      return std::pair(!overloaded,
                       overloaded ? *trial->throughput : -goal_.select_latency(*trial->latency.total).count());
    };
    std::optional<Measurement> closest;
    for (const auto& [size, summary] : summaries_) {
      if (summary->latency.total && (!closest || compute_rank(summary) > compute_rank(*closest))) closest = summary;
    }
    return closest;
  }

  void diagnose_unmet_goal() {
    const auto found = find_closest_summary();
    if (!found) return;
    const auto& closest = *found;
    result_.goal->latency = closest->latency.total;
    result_.peak_throughput = closest->throughput;
    result_.peak_cpus_used = closest->cpu.tasks;
    if (closest->cpu.get_total() >= 0.7 * problem_.budget.target) {
      result_.limited_by = problem_.budget.quota_binds ? Bottleneck::cpu_quota : Bottleneck::cpu;
    } else if (closest->open_loop.generator_lagged && closest->open_loop.overloaded) {
      result_.limited_by = Bottleneck::harness;
      result_.unverified = {UnverifiedReason::harness_bound};
    } else {
      result_.limited_by =
          summaries_.rbegin()->first >= problem_.space.max_size ? Bottleneck::size_range : Bottleneck::shared_resource;
    }
    find_highest_rate(closest->configuration.size, 0, std::min(goal_.load.rate, *closest->throughput * 1.05));
  }

  const GoalProblem& problem_;
  const Goal& goal_;
  const RunLoadedTrial& run_trial_;
  std::map<int, Measurement> summaries_;  ///< by size, at the goal's rate
  Recommendation result_;
};

}  // namespace

Recommendation find_goal_size(const GoalProblem& problem, std::uint64_t seed, const RunLoadedTrial& run_trial) {
  auto space = problem.space;
  space.current_size.reset();
  space.are_only_allowed_sizes_rivals = true;
  const auto search = search_size(space, LatencySlo(problem.goal, problem.budget), {}, seed,
                                  [&](int size, int) { return run_trial(size, problem.goal.load); });
  return GoalAssessment(problem, run_trial, search).build_recommendation();
}

}  // namespace pooltune::search
