#pragma once

#include <atomic>
#include <cstdint>

#include "domain/task_shape.hpp"
#include "workload/workload.hpp"

namespace pooltune::workload {

/// The factors, each with mean 1, by which one task's times differ from the described ones.
struct Factors {
  double cpu = 1;
  double lock = 1;
  double wait = 1;
};

/// A seeded sequence of factors that any number of threads share.
class FactorSequence {
 public:
  FactorSequence(Distribution distribution, std::uint64_t seed) : distribution_(distribution), seed_(seed) {}

  Factors draw_factors(SamplingMethod sampling);

 private:
  Distribution distribution_;
  std::uint64_t seed_;
  std::atomic<std::uint64_t> next_index_{0};
};

}  // namespace pooltune::workload
