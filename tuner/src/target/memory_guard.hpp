#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "domain/measurement.hpp"

namespace pooltune::target {

/// Projects a configuration's memory from the sizes already measured, so that a trial does not exhaust its host. The
/// slope comes from two measured sizes, since one cannot separate fixed memory from memory per thread.
class MemoryGuard {
 public:
  struct Decision {
    std::optional<int> calibration_size{};  ///< measure this size first, and ask again
    std::optional<Failure> refusal{};
  };

  /// `allowed_sizes` are the candidates for a calibration, in ascending order. If it is empty, any size is.
  Decision check_configuration(const Configuration& configuration, double max_bytes,
                               std::span<const int> allowed_sizes) const;

  void add_measurement(const Measurement& measurement);

 private:
  struct Series {
    std::map<int, double> bytes_by_size;
    std::optional<int> min_failed_size;  ///< a calibration at or above it would only fail again
  };

  std::map<std::vector<Parameter>, Series> series_;  ///< by the values of the other parameters
};

}  // namespace pooltune::target
