#include "search/bracket.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "domain/size_verdict.hpp"
#include "search/constants.hpp"

namespace pooltune::search {
namespace {

constexpr int unbounded_size = std::numeric_limits<int>::max() / 2;

/// Where the score is level with the peak, as far as noise can tell.
int find_levelling_size(const Curve& curve) {
  const double share = std::max(right_share, max_verified_share - curve.get_best_point().estimate.error);
  return curve.find_crossing(share).value_or(curve.get_best_point().size);
}

/// A program may fail with too few threads, as when its tasks wait for each other, or with too many.
std::optional<int> find_working_size(const Curve& curve, const SearchSpace& space) {
  constexpr std::size_t max_failed_count = 5;
  const auto& points = curve.get_points();
  if (points.empty()) return space.find_nearest(space.initial_size, 1, unbounded_size);
  if (points.size() >= max_failed_count) return std::nullopt;
  const auto larger = space.find_nearest(3.0 * points.back().size, points.back().size + 1, unbounded_size);
  const auto smallest = space.find_nearest(1, 1, points.front().size - 1);
  return larger && (points.size() < 3 || !smallest) ? larger : smallest;
}

/// On logarithmic axes, between two points, less the part that noise explains.
double estimate_slope(const CurvePoint& left, const CurvePoint& right) {
  const double rise = right.estimate.mean - left.estimate.mean;
  const double significant = std::max(0.0, std::abs(rise) - std::hypot(left.estimate.error, right.estimate.error));
  return std::copysign(significant, rise) / std::log(static_cast<double>(right.size) / left.size);
}

/// An upper bound on the log score at `size`, which lies between points `index` and `index + 1`. Contention laws are
/// concave on logarithmic axes, so the line through the two points on either side bounds the gap.
double bound_gap(const std::vector<CurvePoint>& points, std::size_t index, double size) {
  const auto& left = points[index];
  const auto& right = points[index + 1];
  // Between close sizes noise hides the slope, so its baseline is at least a tenth of the size, or more under noise.
  auto base = index;
  while (base > 0 && (base == index || points[base].size * (1.1 + 4 * left.estimate.error) > left.size)) --base;
  const double left_slope = base < index ? std::clamp(estimate_slope(points[base], left), 0.0, 1.0) : 1;
  const double from_left = left.estimate.mean + (left.is_saturated ? 0 : left_slope * std::log(size / left.size));
  const bool has_right_line = index + 2 < points.size() && !points[index + 2].has_failed && !right.has_failed;
  const double right_slope = has_right_line ? std::min(0.0, estimate_slope(right, points[index + 2])) : 0;
  const auto extend_right_line = [&](double to) {
    return right.estimate.mean + right_slope * std::log(to / right.size);
  };
  if (left.has_failed) return extend_right_line(size);
  // A curve that has collapsed onto a floor is not concave, and the floor says nothing about the gap.
  const double tolerance = 1 - max_verified_share + 2 * std::hypot(left.estimate.error, right.estimate.error);
  const bool has_collapsed = extend_right_line(left.size) < left.estimate.mean - tolerance;
  const bool ends_level = index + 2 == points.size() && right.is_saturated;
  return (has_right_line || ends_level) && !has_collapsed ? std::min(from_left, extend_right_line(size)) : from_left;
}

std::optional<int> find_hidden_peak(const Curve& curve, const SearchSpace& space) {
  const auto& points = curve.get_points();
  std::optional<int> found;
  // A peak that is this little higher would hardly move the knee.
  double highest = curve.get_best_point().estimate.mean + 0.01 + curve.get_best_point().estimate.error;
  for (std::size_t index = 0; index + 1 < points.size(); ++index) {
    const int low = points[index].size;
    const int high = points[index + 1].size;
    if (std::max(curve.estimate_share(low), curve.estimate_share(high)) < right_share) continue;
    // Staying clear of the ends makes every trial shrink the gap by a fixed share.
    for (const double position : {0.5, 0.35, 0.65}) {
      const auto size =
          space.find_nearest(low * std::pow(static_cast<double>(high) / low, position), low + 1, high - 1);
      if (!size || bound_gap(points, index, *size) <= highest) continue;
      highest = bound_gap(points, index, *size) + 0.01;
      found = size;
    }
  }
  return found;
}

}  // namespace

bool is_still_rising(const Curve& curve) {
  const auto& points = curve.get_points();
  const auto& last = *std::find_if(points.rbegin(), points.rend(), [](const auto& point) { return !point.has_failed; });
  return 1.25 * find_levelling_size(curve) > last.size && curve.estimate_share(last.size) >= right_share;
}

std::optional<int> find_bracket_size(const Curve& curve, const SearchSpace& space) {
  if (!curve.has_result()) return find_working_size(curve, space);
  const auto& first = curve.get_points().front();
  const auto& last = curve.get_points().back();
  if (!last.has_failed && last.size < space.initial_size) {
    if (const auto size = space.find_nearest(space.initial_size, last.size + 1, unbounded_size)) return size;
  }
  if (curve.estimate_share(first.size) < right_share) return std::nullopt;
  return space.find_nearest(std::floor(first.size / 2.0), space.max_insufficient_size + 1, first.size - 1);
}

std::optional<int> find_peak_candidate(const Curve& curve, const SearchSpace& space) {
  if (const auto& last = curve.get_points().back(); !last.has_failed && !last.is_saturated && is_still_rising(curve)) {
    // After a long jump that gained far less than in proportion, Little's law puts the knee well below the last size.
    if (const auto& points = curve.get_points(); points.size() > 1 && !points[points.size() - 2].has_failed) {
      const auto& previous = points[points.size() - 2];
      const double min_knee = previous.size * std::exp(last.estimate.mean - previous.estimate.mean);
      const auto size = space.find_nearest(1.2 * min_knee, previous.size + 1, last.size - 1);
      if (size && 2 * min_knee < last.size) return size;
    }
    const int formula = space.preferred_size.value_or(0);
    const bool is_formula_near = formula > 1.25 * last.size && formula <= 3 * last.size;
    if (const auto size =
            space.find_nearest(is_formula_near ? formula : 2.0 * last.size, last.size + 1, unbounded_size))
      return size;
  }
  return find_hidden_peak(curve, space);
}

std::optional<int> find_distant_size(const Curve& curve, const SearchSpace& space) {
  const auto& last = curve.get_points().back();
  const double levelling_size = find_levelling_size(curve);
  const double required = last.is_saturated ? (is_still_rising(curve) ? 1.5 * last.size : 0)
                                            : std::max<double>(examined_multiple * levelling_size, min_examined_size);
  if (last.has_failed || last.size >= required) return std::nullopt;
  // A little beyond the required size, so that a slightly different estimate needs no further trial.
  const double next =
      required > 4.0 * last.size ? std::sqrt(required * last.size) : std::max(1.1 * required, 1.5 * last.size);
  return space.find_nearest(next, last.size + 1, unbounded_size);
}

}  // namespace pooltune::search
