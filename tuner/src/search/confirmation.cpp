#include "search/confirmation.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "domain/size_verdict.hpp"
#include "search/candidate.hpp"
#include "search/constants.hpp"

namespace pooltune::search {
namespace {

double compute_upper_bound(const Curve& curve, int size) {
  const auto estimate = curve.estimate_score(size);
  return estimate.mean + 2 * estimate.error;
}

/// The size with the highest upper bound: measuring it either finds the peak or rules that size out.
int find_likeliest_peak(const Curve& curve) {
  return std::ranges::max(curve.get_points(), {},
                          [&](const auto& point) { return compute_upper_bound(curve, point.size); })
      .size;
}

}  // namespace

Confirmation::Confirmation(int candidate, const SearchSpace& space, bool is_relative, int attempt)
    : candidate_(candidate),
      decisive_size_(space.get_decisive_size(candidate)),
      is_relative_(is_relative),
      test_(confirmation_looks, error_rate / ((attempt + 1.0) * (attempt + 2.0))) {  // the shares sum to 1
  if (decisive_size_ == 0) return;
  lower_size_ = space.round_up(decisive_size_);
  if (lower_size_ >= candidate) lower_size_ = space.round_down(decisive_size_);
  if (lower_size_) lower_offset_ = std::max(0.0, std::log(static_cast<double>(decisive_size_) / *lower_size_));
}

bool Confirmation::is_testable(const Curve& curve) const {
  if (decisive_size_ == 0 || lower_size_ == decisive_size_) return true;
  return lower_size_ && curve.estimate_share(*lower_size_) * std::exp(lower_offset_) < right_share;
}

/// The best size; any that could be beyond the tolerance; the first larger size that is insufficient, whose low score
/// may have been an outlier; and larger sizes a factor of 1.5 apart, between which the curve is taken to be smooth.
std::vector<int> Confirmation::list_rivals(const Curve& curve) const {
  if (!is_relative_) return {0};
  std::vector<int> rivals;
  const auto add_if_distant = [&](int size) {
    const auto is_near = [&](int other) { return 3 * std::min(size, other) > 2 * std::max(size, other); };
    if (size > candidate_ && !is_near(candidate_) && std::ranges::none_of(rivals, is_near)) rivals.push_back(size);
  };
  const int best = curve.get_best_point().size;
  const auto* own = curve.find_point(candidate_);
  const double own_score = own != nullptr ? own->estimate.mean : curve.estimate_score(candidate_).mean;
  if (own_score < curve.get_best_point().estimate.mean + std::log(max_verified_share)) rivals.push_back(best);
  if (const int size = find_likeliest_peak(curve);
      compute_upper_bound(curve, size) > own_score - std::log(min_verified_share) && size != candidate_)
    rivals.push_back(size);
  const auto first_insufficient = std::ranges::find_if(curve.get_points(), [&](const CurvePoint& point) {
    return point.size > candidate_ && curve.estimate_share(point.size) < right_share;
  });
  if (first_insufficient != curve.get_points().end() && !first_insufficient->has_failed)
    rivals.push_back(first_insufficient->size);
  for (const auto& [size, comparison] : rivals_) {
    if (!curve.find_point(size)->has_failed) add_if_distant(size);
  }
  for (auto point = curve.get_points().rbegin(); point != curve.get_points().rend(); ++point) {
    if (!point->has_failed) add_if_distant(point->size);
  }
  if (rivals.empty() && best != candidate_) rivals.push_back(best);
  return rivals;
}

bool Confirmation::is_rival_beaten(int size) const {
  return rivals_.contains(size) && rivals_.at(size).interval.low >= std::log(min_verified_share);
}

std::vector<int> Confirmation::plan_round(const Curve& curve) {
  std::set sizes{candidate_};
  if (const auto* lower = lower_size_ ? curve.find_point(*lower_size_) : nullptr;
      lower_size_ && (lower == nullptr || !lower->has_failed))
    sizes.insert(*lower_size_);
  if (!is_relative_) return {sizes.begin(), sizes.end()};
  for (const int size : list_rivals(curve)) {
    if (!is_rival_beaten(size)) sizes.insert(size);
  }
  // The reference is that size, unless one of the round is nearly as promising.
  reference_size_ = std::ranges::max(sizes, {}, [&](int size) { return compute_upper_bound(curve, size); });
  const int likeliest_peak = find_likeliest_peak(curve);
  if (compute_upper_bound(curve, likeliest_peak) > compute_upper_bound(curve, reference_size_) + 0.01)
    reference_size_ = likeliest_peak;
  sizes.insert(reference_size_);
  return {sizes.begin(), sizes.end()};
}

void Confirmation::add_pair(Comparison& comparison, double log_ratio, stats::PriorVariance noise) {
  comparison.log_ratios.push_back(log_ratio);
  if (!test_.is_look(comparison.log_ratios.size())) return;
  has_reached_look_ = true;
  if (is_relative_) noise.variance *= 2;
  comparison.interval = comparison.interval & test_.compute_interval(comparison.log_ratios, noise);
}

void Confirmation::add_round(const std::map<int, double>& round_scores, stats::PriorVariance noise) {
  auto scores = round_scores;
  if (!is_relative_) scores[0] = 0;
  for (const auto& [size, score] : scores) {
    if (size != candidate_ && size != lower_size_ && scores.contains(candidate_))
      add_pair(rivals_[size], scores.at(candidate_) - score, noise);
  }
  if (lower_size_ && scores.contains(*lower_size_) && scores.contains(reference_size_))
    add_pair(lower_, scores.at(*lower_size_) + lower_offset_ - scores.at(reference_size_), noise);
}

bool Confirmation::has_passed(const Curve& curve) const {
  const auto* lower = lower_size_ ? curve.find_point(*lower_size_) : nullptr;
  const bool is_not_oversized = decisive_size_ == 0 || (lower != nullptr && lower->has_failed) ||
                                lower_.interval.high < std::log(max_verified_share);
  const auto* candidate = curve.find_point(candidate_);
  return candidate != nullptr && candidate->trial_count >= confirmation_looks.front() && is_not_oversized &&
         std::ranges::all_of(list_rivals(curve),
                             [&](int size) { return size == lower_size_ || is_rival_beaten(size); });
}

stats::Interval Confirmation::get_share_interval() const {
  stats::Interval share{0, 0};
  for (const auto& [size, comparison] : rivals_) {
    if (is_rival_beaten(size))
      share = {std::min(share.low, comparison.interval.low), std::min(share.high, comparison.interval.high)};
  }
  return {std::min(share.low, share.high), std::max(share.low, share.high)};
}

}  // namespace pooltune::search
