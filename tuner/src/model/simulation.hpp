#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "domain/measurement.hpp"
#include "domain/task_shape.hpp"
#include "model/machine.hpp"
#include "pool/options.hpp"
#include "stats/random.hpp"

namespace pooltune::model {

/// The values of one simulation's measurement window.
struct SimulationResult {
  double throughput = 0;
  Seconds window{};
  LatencyBreakdown latency{};
  TaskCounts counts{};
  OpenLoopStatus open_loop{};
  std::optional<int> peak_threads{};
};

/// A pool on a simulated machine. Every run of one Simulator uses the same tasks (common random numbers), so that
/// sampling error does not decide a comparison of two configurations.
class Simulator {
 public:
  Simulator(const TaskShape& shape, std::uint64_t seed) : shape_(shape), seed_(seed), random_(stats::mix_bits(seed)) {}

  /// `task_count` tasks arrive, after a warm-up. Growth, keep-alive and the policies are the real pool's.
  SimulationResult simulate_open_loop(const pool::Options& options, double cpus, Load load, std::size_t task_count);
  /// Each of `threads` starts its next task as its last one ends.
  SimulationResult simulate_closed_loop(int threads, double cpus, std::size_t task_count);

 private:
  std::span<const Demand> generate_demands(std::size_t count);

  TaskShape shape_;
  std::uint64_t seed_;
  stats::Random random_;
  std::vector<Demand> demands_;
};

}  // namespace pooltune::model
