#include "target/program_launcher.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "target/target.hpp"

namespace pooltune::target {
namespace {

using namespace std::chrono_literals;

/// Calls `action`, and rethrows its failure with the output of `process` attached.
template <class Action>
auto attach_output_on_failure(system::Subprocess& process, Action action) {
  Failure failure;
  try {
    return action();
  } catch (const load::TrialFailed& error) {
    failure = error.failure;
  } catch (const MeasurementError& error) {
    failure.message = error.what();
  }
  process.terminate_tree();
  if (auto tail = process.get_output_tail(); !tail.empty()) failure.output = std::move(tail);
  throw load::TrialFailed(std::move(failure));
}

void run_prepare_command(const Program& program, const Configuration& configuration,
                         const load::TrialOptions& options) {
  system::Subprocess process(system::split_command(substitute_placeholders(program.prepare, configuration)));
  attach_output_on_failure(process, [&] {
    const Seconds remaining = options.deadline - Clock::now();
    const Seconds timeout = program.timeout.value_or(remaining);
    if (!process.run_to_completion(std::min(timeout, remaining), options.on_poll)) {
      if (remaining <= timeout) throw DeadlineExceeded();
      throw load::TrialFailed({FailureKind::timeout, "--prepare timed out after " + format_time(timeout)});
    }
    if (const auto failure = process.get_failure()) throw MeasurementError("--prepare failed: " + *failure);
  });
}

}  // namespace

bool Program::has_placeholder(std::string_view parameter_name) const {
  const auto contains_placeholder = [placeholder = "{" + std::string(parameter_name) + "}"](const std::string& text) {
    return text.find(placeholder) != std::string::npos;
  };
  return contains_placeholder(prepare) || std::ranges::any_of(command, contains_placeholder);
}

std::string substitute_placeholders(std::string text, const Configuration& configuration) {
  for (const auto& parameter : configuration.parameters)
    text = replace_all(text, "{" + parameter.name + "}", std::to_string(parameter.value));
  return replace_all(text, "{n}", std::to_string(configuration.size));
}

MeasurementData launch_program(const Program& program, const Configuration& configuration,
                               const load::TrialOptions& options, const MeasureProgram& measure) {
  if (!program.prepare.empty()) run_prepare_command(program, configuration, options);
  auto command = program.command;
  for (auto& argument : command) argument = substitute_placeholders(argument, configuration);
  system::Subprocess process(std::move(command), program.cpus);

  auto monitored = options;
  monitored.on_poll = [&, next_sample = Clock::now() + 15ms]() mutable {
    options.on_poll();
    const auto now = Clock::now();
    if (now < next_sample) return;
    process.sample_tree();
    next_sample = now + std::max<Clock::duration>(40ms, 100 * (Clock::now() - now));  // at most 1% of a CPU
    enforce_memory_limit(process.get_peak_memory_bytes(), options);
  };
  return attach_output_on_failure(process, [&] {
    auto data = measure(process, monitored);
    process.terminate_tree();
    enforce_memory_limit(process.get_peak_memory_bytes(), options);
    if (process.get_peak_memory_bytes() > 0) data.peak.memory_bytes = process.get_peak_memory_bytes();
    if (process.get_peak_thread_count() > 0) data.peak.program_threads = process.get_peak_thread_count();
    return data;
  });
}

}  // namespace pooltune::target
