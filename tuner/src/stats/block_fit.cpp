#include "stats/block_fit.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace pooltune::stats {
namespace {

/// Residuals beyond this many standard deviations count as outliers.
constexpr double huber_threshold = 1.5;
/// The mean of min(z^2, huber_threshold^2) for a standard normal z.
constexpr double huber_consistency = 0.778;

/// Weighted least squares, with the levels eliminated. The samples are sorted by block.
void solve_effects(std::span<const BlockSample> samples, std::span<const double> weights, bool fit_levels,
                   BlockFit& fit) {
  const auto count = static_cast<Eigen::Index>(fit.effects.size());
  Eigen::MatrixXd normal = Eigen::MatrixXd::Zero(count, count);
  Eigen::VectorXd right_side = Eigen::VectorXd::Zero(count);
  // A slight pull of the levels towards 0 fixes their mean, and links blocks that share no treatment.
  const double absorbed_share = fit_levels ? 1 - 1e-6 : 0;
  std::vector<double> block_weights(fit.levels.size(), 1e-300);
  std::vector<double> block_sums(fit.levels.size());
  for (std::size_t index = 0; index < samples.size(); ++index) {
    block_weights[samples[index].block] += weights[index];
    block_sums[samples[index].block] += weights[index] * samples[index].value;
  }
  for (std::size_t index = 0, block_start = 0; index < samples.size(); ++index) {
    const auto& sample = samples[index];
    if (sample.block != samples[block_start].block) block_start = index;
    const auto row = static_cast<Eigen::Index>(sample.treatment);
    const double share = absorbed_share * weights[index] / block_weights[sample.block];
    normal(row, row) += weights[index];
    right_side(row) += weights[index] * sample.value - share * block_sums[sample.block];
    for (auto other = block_start; other < samples.size() && samples[other].block == sample.block; ++other)
      normal(row, static_cast<Eigen::Index>(samples[other].treatment)) -= share * weights[other];
  }
  Eigen::VectorXd::Map(fit.effects.data(), count) = normal.ldlt().solve(right_side);
  std::ranges::fill(fit.levels, 0);
  for (std::size_t index = 0; index < samples.size(); ++index) {
    const auto& sample = samples[index];
    fit.levels[sample.block] +=
        absorbed_share * weights[index] * (sample.value - fit.effects[sample.treatment]) / block_weights[sample.block];
  }
}

}  // namespace

BlockFit fit_blocks(std::span<const BlockSample> unsorted_samples, bool fit_levels, double min_noise) {
  constexpr int max_iteration_count = 30;
  BlockFit fit;
  fit.noise = min_noise;
  if (unsorted_samples.empty()) return fit;
  std::vector samples(unsorted_samples.begin(), unsorted_samples.end());
  std::ranges::stable_sort(samples, {}, &BlockSample::block);
  fit.effects.resize(std::ranges::max(samples, {}, &BlockSample::treatment).treatment + 1);
  fit.levels.resize(samples.back().block + 1);
  std::vector<double> weights;
  double block_count = 0;
  double total_weight = 0;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    total_weight += weights.emplace_back(samples[index].weight);
    if (index > 0 && samples[index].block != samples[index - 1].block) ++block_count;
  }
  const auto sample_count = static_cast<double>(samples.size());
  fit.degrees_of_freedom =
      std::max(0.0, sample_count - static_cast<double>(fit.effects.size()) - (fit_levels ? block_count : 0));

  double noise = std::numeric_limits<double>::infinity();
  for (int iteration = 0; iteration < max_iteration_count; ++iteration) {
    solve_effects(samples, weights, fit_levels, fit);
    if (fit.degrees_of_freedom == 0) break;
    double squares = 0;
    double weight_change = 0;
    for (std::size_t index = 0; index < samples.size(); ++index) {
      const auto& sample = samples[index];
      const double residual = std::abs(sample.value - fit.effects[sample.treatment] - fit.levels[sample.block]);
      const double clipped = std::min(residual, huber_threshold * noise);
      squares += sample.weight * clipped * clipped;
      const double weight = sample.weight * (residual > clipped ? clipped / residual : 1);
      weight_change = std::max(weight_change, std::abs(weight / std::exchange(weights[index], weight) - 1));
    }
    const double degrees = fit.degrees_of_freedom * total_weight / sample_count;
    fit.noise = std::max(min_noise, std::sqrt(squares / (degrees * huber_consistency)));
    if (std::abs(std::exchange(noise, fit.noise) / fit.noise - 1) < 0.02 && weight_change < 0.05) break;
  }
  fit.effect_weights.resize(fit.effects.size());
  for (std::size_t index = 0; index < samples.size(); ++index)
    fit.effect_weights[samples[index].treatment] += weights[index];
  return fit;
}

}  // namespace pooltune::stats
