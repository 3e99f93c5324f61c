#pragma once

#include <cstdint>

namespace pooltune::stats {

/// SplitMix64's output function: consecutive inputs give unrelated outputs.
constexpr std::uint64_t mix_bits(std::uint64_t value) {
  value = (value + 1) * 0x9E3779B97F4A7C15U;
  value = (value ^ (value >> 30U)) * 0xBF58476D1CE4E5B9U;
  value = (value ^ (value >> 27U)) * 0x94D049BB133111EBU;
  return value ^ (value >> 31U);
}

/// Random bits as a number in [0, 1).
constexpr double to_unit_interval(std::uint64_t bits) { return static_cast<double>(bits >> 11U) * 0x1p-53; }

/// A generator of 8 bytes, cheap enough to give one to every thread. Its sequence is platform-independent.
class Random {
 public:
  using result_type = std::uint64_t;  // NOLINT(readability-identifier-naming): the standard's name

  explicit constexpr Random(std::uint64_t seed) : state_(mix_bits(seed)) {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }
  constexpr result_type operator()() { return mix_bits(state_++); }
  /// In [0, 1).
  constexpr double draw_uniform() { return to_unit_interval((*this)()); }

 private:
  std::uint64_t state_;
};

}  // namespace pooltune::stats
