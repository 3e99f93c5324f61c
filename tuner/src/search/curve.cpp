#include "search/curve.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "domain/size_verdict.hpp"
#include "search/constants.hpp"
#include "stats/block_fit.hpp"

namespace pooltune::search {
namespace {

constexpr double failed_log_score = -1000;
/// An unreliable trial decides nothing where a reliable one exists, but still gives a best guess where none does.
constexpr double unreliable_weight = 0.02;

double compute_log_distance(int from, int to) { return std::log(static_cast<double>(to) / from); }

/// Accumulates an inverse-variance weighted mean.
struct WeightedMean {
  void add(double value, double variance) {
    sum += value / variance;
    weight += 1 / variance;
  }
  LogEstimate get_estimate() const { return {sum / weight, 1 / std::sqrt(weight)}; }

  double sum = 0;
  double weight = 0;
};

}  // namespace

Curve::Curve(std::span<const Observation> observations, const Objective& objective) {
  struct SizeCounts {
    std::optional<std::size_t> treatment;
    int trial_count = 0;
    int failure_count = 0;
    int saturated_count = 0;
  };
  std::map<int, SizeCounts> sizes;
  std::vector<stats::BlockSample> samples;
  std::size_t treatment_count = 0;
  for (const auto& [trial, round] : observations) {
    auto& counts = sizes[trial->configuration.size];
    ++counts.trial_count;
    counts.failure_count += trial->failure ? 1 : 0;
    if (trial->failure) continue;
    counts.saturated_count += objective.is_saturated(trial) ? 1 : 0;
    if (!counts.treatment) counts.treatment = treatment_count++;
    samples.push_back({*counts.treatment, static_cast<std::size_t>(round), std::log(objective.compute_score(trial)),
                       objective.is_reliable(trial) ? 1 : unreliable_weight});
  }
  const auto fit = stats::fit_blocks(samples, objective.is_relative(), min_noise);
  prior_variance_ = {fit.noise * fit.noise, fit.degrees_of_freedom};
  // A few repeats often agree by chance, which Student's t allows for in about this proportion.
  noise_ = fit.noise * (1 + 2 / std::max(fit.degrees_of_freedom, 1.0));
  for (const auto& [size, counts] : sizes) {
    // Each failure here persisted through its retries, so the size is unusable even if it once worked.
    auto& point = points_.emplace_back(CurvePoint{size,
                                                  {failed_log_score, min_noise},
                                                  counts.trial_count,
                                                  counts.failure_count > 0,
                                                  2 * counts.saturated_count >= counts.trial_count});
    if (point.has_failed) continue;
    point.estimate = {fit.effects[*counts.treatment], noise_ / std::sqrt(fit.effect_weights[*counts.treatment])};
    // By a lower bound, so that one lucky trial does not displace a size that has many.
    const auto compute_bound = [](const CurvePoint& entry) { return entry.estimate.mean - entry.estimate.error; };
    if (!best_index_ || compute_bound(point) > compute_bound(get_best_point())) best_index_ = points_.size() - 1;
  }
  if (!best_index_) return;
  pool_adjacent_sizes();
  const auto peak = estimate_peak();
  reference_ = {std::log(objective.compute_reference(std::exp(peak.mean))), objective.is_relative() ? peak.error : 0};
}

/// A trial at a nearby size, corrected by the local slope, is evidence about this one. Its weight falls with the size
/// of the correction, so nothing is pooled across a step.
void Curve::pool_adjacent_sizes() {
  constexpr double slope_window = 0.3;  // in log size: a little over the width of the right sizes
  for (const auto& point : points_) {
    std::vector<std::pair<double, const CurvePoint*>> neighbours;
    WeightedMean center;
    for (const auto& other : points_) {
      const double distance = compute_log_distance(point.size, other.size);
      // A difference that is more than proportional to size is a failure, a cliff or an outlier.
      const double max_difference = std::abs(distance) + 3 * std::hypot(point.estimate.error, other.estimate.error);
      if (std::abs(distance) > slope_window || std::abs(other.estimate.mean - point.estimate.mean) > max_difference)
        continue;
      neighbours.emplace_back(distance, &other);
      center.add(distance, std::pow(other.estimate.error, 2));
    }
    double covariance = 0;
    double spread = 1;  // a prior on the slope of 0, with a standard deviation of 1
    for (const auto& [distance, other] : neighbours) {
      const double offset = distance - center.get_estimate().mean;
      covariance += offset * (other->estimate.mean - point.estimate.mean) / std::pow(other->estimate.error, 2);
      spread += std::pow(offset / other->estimate.error, 2);
    }
    const double slope = covariance / spread;
    WeightedMean pooled;
    for (const auto& [distance, other] : neighbours) {
      const double value = other->estimate.mean - slope * distance;
      const double variance =
          std::pow(other->estimate.error, 2) + distance * distance * (slope * slope / 4 + 1 / spread);
      // A difference beyond three standard errors is a feature of the curve, or an outlier.
      const double excess =
          std::pow(value - point.estimate.mean, 2) - 9 * (variance + std::pow(point.estimate.error, 2));
      if (excess <= 0) pooled.add(value, variance);
    }
    // The peak is estimated without pooling, so the best size must be too.
    pooled_.push_back(&point == &get_best_point() ? point.estimate : pooled.get_estimate());
  }
}

/// The highest of several noisy sizes on a plateau is biased upwards, so this averages those that are level with the
/// best. Sizes just above the knee may still be on the rise, and are excluded.
LogEstimate Curve::estimate_peak() const {
  const auto& best = get_best_point();
  WeightedMean peak;
  for (const auto& point : points_) {
    const double difference_error = std::hypot(point.estimate.error, best.estimate.error);
    const bool is_level =
        point.estimate.mean >= best.estimate.mean - (point.size > best.size ? 2 : 1) * difference_error;
    if (is_level) peak.add(point.estimate.mean, std::pow(point.estimate.error, 2));
  }
  return {std::min(peak.get_estimate().mean, best.estimate.mean - std::log(max_verified_share)),
          std::max(peak.get_estimate().error, best.estimate.error / std::numbers::sqrt2)};
}

const CurvePoint* Curve::find_point(int size) const {
  const auto found = std::ranges::lower_bound(points_, size, {}, &CurvePoint::size);
  return found != points_.end() && found->size == size ? &*found : nullptr;
}

LogEstimate Curve::estimate_score(int size) const {
  const auto index =
      static_cast<std::size_t>(std::ranges::lower_bound(points_, size, {}, &CurvePoint::size) - points_.begin());
  if (index < points_.size() && points_[index].size == size) return pooled_[index];
  if (index == points_.size())
    return {pooled_.back().mean, pooled_.back().error, compute_log_distance(points_.back().size, size) / 4};
  const auto& above = pooled_[index];
  const double to_above = compute_log_distance(size, points_[index].size);
  if (index == 0) return {above.mean - to_above / 2, above.error, to_above / 2};
  const auto& below = pooled_[index - 1];
  if (points_[index - 1].has_failed) return {above.mean - to_above, above.error, to_above};
  // By Little's law throughput grows at most in proportion to size. So a rising curve lies between the chord and the
  // line of slope 1 from below, and a falling one is taken to follow the chord.
  const double from_below = compute_log_distance(points_[index - 1].size, size);
  const double position = from_below / (from_below + to_above);
  const double chord = std::lerp(below.mean, above.mean, position);
  const double envelope = std::max(chord, std::min(below.mean + from_below, above.mean));
  const double shape_error = std::abs(above.mean - below.mean) * position * (1 - position) / 2;
  return {std::midpoint(chord, envelope), std::lerp(below.error, above.error, position),
          std::max((envelope - chord) / 2, shape_error)};
}

double Curve::estimate_share(int size) const { return std::exp(estimate_score(size).mean - reference_.mean); }

std::optional<int> Curve::find_crossing(double share) const {
  int low = 0;
  for (const auto& point : points_) {
    if (estimate_share(point.size) < share) {
      low = point.size;
      continue;
    }
    int high = point.size;
    while (high - low > 1) (estimate_share(std::midpoint(low, high)) >= share ? high : low) = std::midpoint(low, high);
    return high;
  }
  return std::nullopt;
}

double Curve::compute_reach_probability(int size, double share) const {
  const auto estimate = estimate_score(size);
  const double error = std::hypot(estimate.error, estimate.interpolation_error, reference_.error);
  return std::erfc((reference_.mean + std::log(share) - estimate.mean) / (error * std::numbers::sqrt2)) / 2;
}

}  // namespace pooltune::search
