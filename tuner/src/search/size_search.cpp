#include "search/size_search.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "domain/size_verdict.hpp"
#include "search/bracket.hpp"
#include "search/candidate.hpp"
#include "search/confirmation.hpp"
#include "search/constants.hpp"
#include "stats/random.hpp"

namespace pooltune::search {
namespace {

/// After this many rounds in a row that interference spoiled, more are unlikely to help.
constexpr int max_spoiled_round_count = 20;
/// A current size that is still undecided after this many rounds is on the boundary of the right sizes.
constexpr int max_current_round_count = 24;

class SizeSearch {
 public:
  SizeSearch(const SearchSpace& space, const Objective& objective, std::vector<Observation> observations,
             std::uint64_t seed, const RunTrial& run_trial)
      : space_(space),
        objective_(objective),
        run_trial_(run_trial),
        random_(seed),
        observations_(std::move(observations)),
        curve_(observations_, objective) {
    for (const auto& observation : observations_) round_ = std::max(round_, observation.round);
  }

  SearchResult run_search() {
    while (!is_stopped_) {
      if (const auto size = find_untried_size()) {
        run_sizes({*size});  // in the present round, whose other sizes have only just run
      } else if (is_finished()) {
        break;
      } else {
        run_confirmation_round();
      }
    }
    is_bracketed_ = !find_untried_size();
    auto unverified = find_unverified_reason();
    const auto current = assess_current_size();
    auto recommendation = build_recommendation(std::move(unverified));
    recommendation.current = current;
    return {std::move(recommendation), std::move(observations_), std::move(curve_)};
  }

 private:
  /// Returns the log scores of the reliable trials.
  std::map<int, double> run_sizes(std::vector<int> sizes) {
    std::shuffle(sizes.begin(), sizes.end(), random_);
    std::map<int, double> scores;
    for (const int size : sizes) {
      const auto trial = observations_.size() < max_trial_count ? run_trial_(size, round_) : std::nullopt;
      is_stopped_ = !trial;
      if (is_stopped_) break;
      observations_.push_back({*trial, round_});
      if (!(*trial)->failure && objective_.is_reliable(*trial))
        scores[size] = std::log(objective_.compute_score(*trial));
    }
    curve_ = Curve(observations_, objective_);
    return scores;
  }

  /// Steps 1 and 2: bracket the peak, and locate the candidate between tried sizes.
  std::optional<int> find_untried_size() {
    if (const auto size = find_bracket_size(curve_, space_)) return size;
    if (!curve_.has_result()) return std::nullopt;
    // An absolute reference that some size reaches makes the peak irrelevant.
    const bool needs_peak = objective_.is_relative() || curve_.get_reference().mean < 0;
    if (const auto size = needs_peak ? find_peak_candidate(curve_, space_) : std::nullopt) return size;
    update_candidate();
    if (const auto size = space_.is_deterministic ? find_exact_knee_size() : find_uncertain_size()) return size;
    return needs_peak ? find_distant_size(curve_, space_) : std::nullopt;
  }

  void update_candidate() {
    const auto previous =
        confirmation_ && !space_.is_deterministic ? std::optional(confirmation_->get_candidate()) : std::nullopt;
    const auto candidate = choose_candidate(curve_, space_, previous);
    if (candidate && candidate == previous) return;
    if (confirmation_ && confirmation_->has_reached_look()) ++attempt_;
    confirmation_.reset();
    if (candidate) confirmation_.emplace(*candidate, space_, objective_.is_relative(), attempt_);
  }

  /// The knee, the candidate or its lower size, if only interpolation says on which side of the threshold it is.
  std::optional<int> find_uncertain_size() const {
    if (!confirmation_) return std::nullopt;
    const int knee = *curve_.find_crossing(right_share);
    for (const auto size : {space_.round_down(knee - 1), space_.round_up(knee), confirmation_->get_lower_size(),
                            std::optional(confirmation_->get_candidate())}) {
      if (!size || *size <= space_.max_insufficient_size) continue;
      const double probability = curve_.compute_reach_probability(*size, right_share);
      const bool is_clear = std::max(probability, 1 - probability) >= target_probability;
      if (curve_.estimate_score(*size).interpolation_error > std::max(curve_.get_noise(), 4 * target_standard_error) &&
          !is_clear)
        return size;
    }
    return std::nullopt;
  }

  std::optional<int> find_exact_knee_size() const {
    if (!confirmation_) return std::nullopt;
    const auto& points = curve_.get_points();
    const auto sufficient = std::ranges::find_if(
        points, [&](const auto& point) { return curve_.estimate_share(point.size) >= right_share; });
    const int low = sufficient == points.begin() ? space_.max_insufficient_size : std::prev(sufficient)->size;
    // Above 200 the knee is located to 0.5%.
    const int resolution = 1 + low / 200;
    if (const auto size =
            space_.find_nearest(*curve_.find_crossing(right_share), low + resolution, sufficient->size - resolution))
      return size;
    const int candidate = confirmation_->get_candidate();
    return curve_.find_point(candidate) == nullptr ? std::optional(candidate) : std::nullopt;
  }

  /// Step 3. Where no size is sufficient, the best runs again instead.
  void run_confirmation_round() {
    ++round_;
    const auto sizes = confirmation_ ? confirmation_->plan_round(curve_) : std::vector{curve_.get_best_point().size};
    // From earlier rounds only: the pairs of this one are in the test's own sample.
    const auto noise = curve_.get_prior_variance();
    const auto scores = run_sizes(sizes);
    spoiled_round_count_ = scores.size() < sizes.size() ? spoiled_round_count_ + 1 : 0;
    if (confirmation_) confirmation_->add_round(scores, noise);
  }

  bool is_finished() const {
    if (!curve_.has_result() || space_.is_deterministic || spoiled_round_count_ >= max_spoiled_round_count) return true;
    if (!confirmation_) return is_unreachable();
    if (find_range_limit())
      return curve_.get_prior_variance().degrees_of_freedom > 0 || curve_.get_points().size() == 1 || round_ > 1;
    if (!confirmation_->has_passed(curve_)) return false;
    const int candidate = confirmation_->get_candidate();
    const double error = std::hypot(curve_.estimate_score(candidate).error, curve_.get_reference().error);
    return compute_right_probability(curve_, space_, candidate) >= target_probability ||
           (error <= target_standard_error && is_estimated_right(candidate));
  }

  bool is_unreachable() const {
    const auto& best = curve_.get_best_point();
    return best.trial_count >= confirmation_looks.front() &&
           curve_.compute_reach_probability(best.size, right_share) <= 1 - target_probability;
  }

  bool is_estimated_right(int size) const {
    const int decisive_size = space_.get_decisive_size(size);
    return curve_.estimate_share(size) >= right_share &&
           (decisive_size == 0 || curve_.estimate_share(decisive_size) < right_share);
  }

  /// Sizes that matter cannot be measured, which no further round would change.
  std::optional<Unverified> find_range_limit() const {
    const int candidate = confirmation_->get_candidate();
    if (!objective_.is_relative()) return std::nullopt;
    const auto& last = curve_.get_points().back();
    if (is_still_rising(curve_)) {
      if (!last.has_failed && !space_.round_up(last.size + 1))
        return Unverified{.reason = UnverifiedReason::range_edge, .value = last.size};
      const auto exceeds_memory = [](const Observation& observation) {
        return observation.trial->failure && observation.trial->failure->kind == FailureKind::out_of_memory;
      };
      if (std::ranges::any_of(observations_, exceeds_memory)) return Unverified{UnverifiedReason::memory_limit};
    }
    if (confirmation_->is_testable(curve_)) return std::nullopt;
    return Unverified{.reason = UnverifiedReason::range_gap,
                      .values = Range<int>{space_.round_down(candidate - 1).value_or(0) + 1, candidate - 1}};
  }

  std::optional<Unverified> find_interference() const {
    Unverified unverified{.reason = UnverifiedReason::disturbed, .other_cpus = 0};
    double count = 0;
    for (const auto& [trial, round] : observations_) {
      if (trial->failure || objective_.is_reliable(trial)) continue;
      const double cpus = trial->host.other_cpus.value_or(0) + trial->host.steal_cpus.value_or(0);
      *unverified.other_cpus += (cpus - *unverified.other_cpus) / ++count;
      if (trial->host.interfering_process) unverified.process = trial->host.interfering_process;
    }
    return 5 * count >= static_cast<double>(observations_.size()) ? std::optional(unverified) : std::nullopt;
  }

  std::optional<Unverified> find_unverified_reason() {
    using enum UnverifiedReason;
    if (!curve_.has_result()) return Unverified{is_bracketed_ ? all_sizes_failed : budget_exhausted};
    update_candidate();
    const auto interference = find_interference();
    if (!is_bracketed_) return interference.value_or(Unverified{budget_exhausted});
    if (!confirmation_) {
      if (space_.is_deterministic || (is_unreachable() && !interference)) return std::nullopt;
      return interference.value_or(
          Unverified{curve_.get_best_point().trial_count > 1 ? not_reproduced : budget_exhausted});
    }
    if (auto limit = find_range_limit()) return limit;
    const bool is_verified = confirmation_->has_passed(curve_) && is_estimated_right(confirmation_->get_candidate());
    if (space_.is_deterministic || is_verified) return std::nullopt;
    if (interference) return interference;
    if (round_ < confirmation_looks.front()) return Unverified{budget_exhausted};
    return Unverified{.reason = noisy, .relative_error = curve_.get_noise()};
  }

  /// Runs the current size and its decisive size beside the best, until it is likely to be right or to be wrong.
  std::optional<CurrentSize> assess_current_size() {
    if (!space_.current_size) return std::nullopt;
    const int size = *space_.current_size;
    if (!confirmation_) return CurrentSize{size, SizeEvidence::inconclusive};
    const int candidate = confirmation_->get_candidate();
    if (size == candidate || size <= space_.max_insufficient_size) {
      return CurrentSize{size, size == candidate ? SizeEvidence::none : SizeEvidence::insufficient,
                         size == candidate ? std::optional(curve_.estimate_share(size)) : std::nullopt};
    }
    const auto is_decided = [&] {
      const auto* point = curve_.find_point(size);
      const double probability = compute_right_probability(curve_, space_, size);
      return point != nullptr && (point->has_failed || point->trial_count >= confirmation_looks.front()) &&
             std::max(probability, 1 - probability) >= target_probability;
    };
    for (int count = 0; count < max_current_round_count && !is_stopped_ && !is_decided(); ++count) {
      std::vector sizes{size};
      const int decisive_size = space_.get_decisive_size(size);
      if (space_.contains(decisive_size) && size > candidate && size < 2 * candidate) sizes.push_back(decisive_size);
      if (objective_.is_relative() && std::ranges::count(sizes, candidate) == 0) sizes.push_back(candidate);
      ++round_;
      run_sizes(sizes);
    }
    if (curve_.find_point(size) == nullptr) return CurrentSize{size, SizeEvidence::inconclusive};
    const bool misses = curve_.compute_reach_probability(size, right_share) <= 1 - target_probability;
    const auto evidence = !is_decided()      ? SizeEvidence::inconclusive
                          : !misses          ? SizeEvidence::none
                          : size < candidate ? SizeEvidence::insufficient
                                             : SizeEvidence::excessive;
    return CurrentSize{size, evidence, std::min(1.0, curve_.estimate_share(size))};
  }

  Recommendation build_recommendation(std::optional<Unverified> unverified) const {
    Recommendation recommendation;
    recommendation.unverified = std::move(unverified);
    recommendation.sizes_tried = static_cast<int>(curve_.get_points().size());
    if (!confirmation_) return recommendation;
    const int size = confirmation_->get_candidate();
    recommendation.size = size;
    auto& evidence = recommendation.evidence.emplace();
    evidence.max_size_examined = curve_.get_points().back().size;
    const auto include_size = [&](std::optional<Range<int>> range) {
      return range ? Range<int>{std::min(range->low, size), std::max(range->high, size)} : Range<int>{size, size};
    };
    if (!space_.is_deterministic)
      evidence.plausible_sizes = include_size(find_likely_sizes(curve_, space_, 1 - target_probability));
    if (recommendation.unverified) {
      evidence.time_factor = estimate_time_factor(size);
      return recommendation;
    }
    recommendation.right_sizes = include_size(find_likely_sizes(curve_, space_, space_.is_deterministic ? 0.5 : 0.75));
    if (space_.is_deterministic) return recommendation;
    evidence.confidence = 1 - error_rate;
    const auto interval = confirmation_->get_share_interval();
    if (objective_.is_relative()) evidence.share_of_peak = {std::exp(interval.low), std::exp(interval.high)};
    return recommendation;
  }

  /// How many times the trials so far verification is predicted to take: the bracket again, and rounds enough for the
  /// confirmation's interval to be narrower than the distance from 95% to the tolerance.
  double estimate_time_factor(int size) const {
    constexpr double z_score = 4;  // of the error rate's share for one look, with power to spare
    constexpr double sizes_per_round = 4;
    const double margin = std::log(std::max(right_share, curve_.estimate_share(size)) / min_verified_share);
    const double round_count = std::max(3.0, 2 * std::pow(z_score * curve_.get_noise() / margin, 2));
    return 2 + sizes_per_round * round_count / static_cast<double>(observations_.size());
  }

  const SearchSpace& space_;
  const Objective& objective_;
  const RunTrial& run_trial_;
  stats::Random random_;
  std::vector<Observation> observations_;
  Curve curve_;
  std::optional<Confirmation> confirmation_;
  int round_ = 0;
  int attempt_ = 0;
  int spoiled_round_count_ = 0;
  bool is_stopped_ = false;
  bool is_bracketed_ = false;
};

}  // namespace

SearchResult search_size(const SearchSpace& space, const Objective& objective, std::vector<Observation> observations,
                         std::uint64_t seed, const RunTrial& run_trial) {
  return SizeSearch(space, objective, std::move(observations), seed, run_trial).run_search();
}

}  // namespace pooltune::search
