#pragma once

#include <vector>

#include "reference.hpp"
#include "stats/random.hpp"
#include "target/pool_target.hpp"

namespace pooltune::accuracy {

/// Measures a reference curve by plain task counts, on a new pool for every run. It shares neither the search's slices
/// nor its statistics.
class ReferenceScan {
 public:
  /// Doubles the size to find the range: up to five times the knee, and at least 32.
  /// Throws MeasurementError if one thread gives no result.
  ReferenceScan(const workload::Workload& workload, const Topology& topology, std::uint64_t seed);

  /// Runs rounds of the sizes around the knee (steps of 10% above 10) and of the larger sizes (steps of 50%). Each
  /// round has a new order, so that drift favours no size. It ends when the curve is precise, or after `timeout`.
  void run_rounds(Seconds timeout);
  const Reference& get_reference() const { return *reference_; }

 private:
  void run_size(int size);

  target::PoolTarget target_;
  stats::Random random_;
  std::vector<Measurement> runs_;
  std::optional<Reference> reference_;
  int max_size_ = 1;
};

}  // namespace pooltune::accuracy
