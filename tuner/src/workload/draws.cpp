#include "workload/draws.hpp"

#include <array>
#include <cmath>

#include "domain/task_shape.hpp"
#include "model/task.hpp"
#include "stats/random.hpp"

namespace pooltune::workload {
namespace {

constexpr std::uint64_t stratum_count = 64;

double get_fractional_part(double value) { return value - std::floor(value); }

/// Multiples of an irrational number fill the unit interval evenly. These three keep the dimensions uncorrelated.
double compute_weyl_point(std::uint64_t index, std::size_t dimension) {
  constexpr std::array steps{0.6180339887498949, 0.7320508075688772, 0.4142135623730951};
  return get_fractional_part(0.5 + static_cast<double>(index) * steps[dimension]);
}

/// A permutation of the strata that `key` selects. Each step is invertible, so no two indexes collide.
std::uint64_t permute_index(std::uint64_t index, std::uint64_t key) {
  for (int round = 0; round < 4; ++round, key >>= 12U) {
    index = (index * (key | 1U) + (key >> 6U)) % stratum_count;
    index ^= index >> 3U;
  }
  return index;
}

double sample_uniform(SamplingMethod sampling, std::uint64_t index, std::uint64_t seed, std::size_t dimension) {
  const auto hash_index = [&](std::uint64_t value) {
    return stats::mix_bits(stats::mix_bits(seed + dimension) + value);
  };
  if (sampling == SamplingMethod::independent) return stats::to_unit_interval(hash_index(index));
  if (sampling == SamplingMethod::even) return compute_weyl_point(index, dimension);
  const auto block = index / stratum_count;
  const auto stratum = permute_index(index % stratum_count, hash_index(block));
  const double offset =
      get_fractional_part(compute_weyl_point(block, dimension) + stats::to_unit_interval(hash_index(~stratum)));
  return (static_cast<double>(stratum) + offset) / stratum_count;
}

}  // namespace

Factors FactorSequence::draw_factors(SamplingMethod sampling) {
  if (distribution_ == Distribution::fixed) return {};
  const auto index = next_index_.fetch_add(1, std::memory_order_relaxed);
  const auto draw_factor = [&](std::size_t dimension) {
    return model::compute_quantile_factor(distribution_, sample_uniform(sampling, index, seed_, dimension));
  };
  return {draw_factor(0), draw_factor(1), draw_factor(2)};
}

}  // namespace pooltune::workload
