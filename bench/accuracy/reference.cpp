#include "reference.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "domain/size_verdict.hpp"
#include "model/formula.hpp"
#include "stats/estimate.hpp"

namespace pooltune::accuracy {
namespace {

/// A line through the runs near `size`, on a logarithmic axis, with Gaussian weights of that `width`.
double fit_local_line(std::span<const Measurement> runs, int size, double width, int least) {
  double weights = 0;
  double x = 0;
  double y = 0;
  double xx = 0;
  double xy = 0;
  for (const auto& run : runs) {
    if (run->configuration.size < least) continue;
    const double distance = std::log(static_cast<double>(run->configuration.size) / size);
    const double weight = std::exp(-0.5 * std::pow(distance / width, 2));
    weights += weight;
    x += weight * distance;
    y += weight * *run->throughput;
    xx += weight * distance * distance;
    xy += weight * distance * *run->throughput;
  }
  xx += 0.01 * width * width * weights;  // a size with no near neighbour gets no slope
  return (xx * y - x * xy) / (xx * weights - x * x);
}

}  // namespace

Reference::Reference(std::span<const Measurement> runs, int plateau) {
  std::map<int, std::vector<double>> seen;
  for (const auto& run : runs) seen[run->configuration.size].push_back(*run->throughput);
  stats::PooledVariance spread;

  double decisive_runs = 0;
  double decisive = 0;

  for (auto& [size, values] : seen) {
    curve_[size] = size < plateau ? fit_local_line(runs, size, 0.05, 1) : fit_local_line(runs, size, 0.4, plateau);
    peak_ = std::max(peak_, curve_[size]);
    if (values.size() < 2) continue;
    for (auto& value : values) value /= curve_[size];
    spread.add(stats::compute_moments(values));
    decisive_runs += static_cast<double>(values.size());
    ++decisive;
  }
  if (decisive > 0) error_ = std::sqrt(spread.get_inflated_variance() * decisive / decisive_runs);
  while (get_share(knee_) < right_share) ++knee_;
}

double Reference::get_throughput(int size) const {
  const auto above = curve_.lower_bound(size);
  if (above == curve_.end()) return curve_.rbegin()->second;
  if (above->first == size || above == curve_.begin()) return above->second;
  const auto below = std::prev(above);
  const double position = static_cast<double>(size - below->first) / (above->first - below->first);
  return std::lerp(below->second, above->second, position);
}

bool Reference::is_right_size(int size) const {
  return get_share(size) >= right_share && size <= compute_max_right_size(knee_);
}

}  // namespace pooltune::accuracy
