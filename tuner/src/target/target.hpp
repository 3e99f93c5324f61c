#pragma once

#include <optional>
#include <string>
#include <vector>

#include "domain/measurement.hpp"
#include "domain/task_shape.hpp"
#include "load/trial_options.hpp"

namespace pooltune::target {

/// What a change of configuration costs, from which a search chooses the length and number of its trials.
enum class ReconfigurationCost {
  none,     ///< a model: results are instant and deterministic
  threads,  ///< threads of this process start or stop
  restart,  ///< a server is restarted and warmed up
  rerun,    ///< a command runs to completion
};

struct TargetTraits {
  std::string name;  ///< redacted
  ReconfigurationCost reconfiguration_cost{};
  std::optional<TaskShape> shape{};    ///< of a described task
  bool may_call_local_server = false;  ///< whose CPU use is then the work's, and not interference
  std::vector<std::string> notes{};
};

/// Something whose performance depends on a Configuration. The experiment adds memory guarding, retries and
/// interference detection to every target.
class Target {
 public:
  explicit Target(TargetTraits traits) : traits_(std::move(traits)) {}
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  virtual ~Target() = default;

  const TargetTraits& get_traits() const noexcept { return traits_; }

  /// Applies the configuration and runs one trial. A failure of the work, or a resource that the system refuses, gives
  /// a failed measurement. Throws InputError, DeadlineExceeded, and whatever `options.on_poll` throws.
  Measurement measure_configuration(const Configuration& configuration, const load::TrialOptions& options);

  /// Stops any work that continues between trials, until the next one.
  virtual void pause_work(const load::TrialOptions& /*options*/) {}

 protected:
  /// Adds a note for the recommendation, unless it is there already.
  void add_note(const std::string& note);

 private:
  /// Reports a failure by throwing MeasurementError or std::system_error.
  virtual MeasurementData run_trial(const Configuration& configuration, const load::TrialOptions& options) = 0;

  TargetTraits traits_;
};

/// Throws load::TrialFailed if `resident_bytes` is above `options.max_memory_bytes`.
void enforce_memory_limit(std::uint64_t resident_bytes, const load::TrialOptions& options);

}  // namespace pooltune::target
