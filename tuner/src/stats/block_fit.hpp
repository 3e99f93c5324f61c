#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace pooltune::stats {

struct BlockSample {
  std::size_t treatment = 0;
  std::size_t block = 0;
  double value = 0;
  double weight = 1;
};

/// value = treatment effect + block level + noise
struct BlockFit {
  std::vector<double> effects;
  std::vector<double> effect_weights;  ///< an effect's variance is about noise^2 over its weight
  std::vector<double> levels;          ///< their weighted mean is 0
  double noise = 0;                    ///< the standard deviation of one value, without outliers
  double degrees_of_freedom = 0;
};

/// Fits a randomized block design by Huber's M-estimation, so that neither a change of level between blocks nor a
/// minority of outliers biases the effects. Treatments and blocks are numbered from 0. Without `fit_levels` every level
/// is 0. The noise is at least `min_noise`, which must be positive.
BlockFit fit_blocks(std::span<const BlockSample> samples, bool fit_levels, double min_noise);

}  // namespace pooltune::stats
