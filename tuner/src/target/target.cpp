#include "target/target.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <system_error>

namespace pooltune::target {

Measurement Target::measure_configuration(const Configuration& configuration, const load::TrialOptions& options) {
  MeasurementData data;
  try {
    data = run_trial(configuration, options);
  } catch (const load::TrialFailed& error) {
    data.failure = error.failure;
  } catch (const MeasurementError& error) {
    data.failure = {.message = error.what()};
  } catch (const std::system_error& error) {
    data.failure = {.message = error.what()};
  }
  data.workload = traits_.name;
  data.configuration = configuration;
  data.round = options.round;
  return Measurement(std::move(data));
}

void Target::add_note(const std::string& note) {
  if (std::ranges::count(traits_.notes, note) == 0) traits_.notes.push_back(note);
}

void enforce_memory_limit(std::uint64_t resident_bytes, const load::TrialOptions& options) {
  if (static_cast<double>(resident_bytes) <= options.max_memory_bytes) return;
  throw load::TrialFailed(
      {FailureKind::out_of_memory,
       fmt::format(
           "stopped: resident memory {} exceeded the limit of {} (--max-memory, or 80% of the available memory)",
           format_bytes(static_cast<double>(resident_bytes)), format_bytes(options.max_memory_bytes))});
}

}  // namespace pooltune::target
