#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>

#include "base/errors.hpp"
#include "base/units.hpp"
#include "domain/measurement.hpp"

namespace pooltune::load {

/// How one trial is run.
struct TrialOptions {
  /// A window of exactly this length. Without it the window ends once throughput is precise enough.
  std::optional<Seconds> duration{};
  /// The trial's purpose is to measure W and S.
  bool is_probe = false;
  /// A short window on threads that persist between trials, for a search that interleaves sizes.
  bool is_slice = false;
  std::optional<int> round{};
  /// For an open loop: one task's mean time.
  Seconds task_time{};
  /// Of the arrivals. With 0, the experiment gives each trial its own.
  std::uint64_t seed = 0;

  // The experiment sets the rest.
  Clock::time_point deadline = Clock::time_point::max();
  double max_memory_bytes = std::numeric_limits<double>::infinity();
  /// Called many times a second while the trial runs. If it throws, the trial stops.
  std::function<void()> on_poll = [] {};
};

/// Ends a trial with a failure that has more than a message.
class TrialFailed : public MeasurementError {
 public:
  explicit TrialFailed(Failure cause) : MeasurementError(cause.message), failure(std::move(cause)) {}

  Failure failure;
};

}  // namespace pooltune::load
