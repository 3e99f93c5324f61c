// Closed forms of queueing theory.
#pragma once

#include <optional>

#include "base/units.hpp"
#include "domain/prediction.hpp"
#include "domain/recommendation.hpp"
#include "domain/task_shape.hpp"

namespace pooltune::model {

/// M/M/c/K, or Erlang C without `queue_capacity`. The latency's `max` is the 99.99th percentile.
Prediction solve_markovian_queue(double rate, Seconds mean_task_time, int servers,
                                 std::optional<std::size_t> queue_capacity);

/// The throughput of `threads` that never idle, in a product-form network of shared CPUs and a wait: the solution that
/// mean-value analysis gives. It is exact for exponential times and no lock. A lock only caps it.
double compute_closed_throughput(const TaskShape& shape, double cpus, int threads);

/// The upper bound on throughput for any thread count, and the resource that sets it.
struct Ceiling {
  double rate = 0;
  Bottleneck bottleneck = Bottleneck::unknown;
};
Ceiling compute_ceiling(const TaskShape& shape, double cpus);

}  // namespace pooltune::model
