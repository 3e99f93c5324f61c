#include "target/command_target.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "base/redaction.hpp"
#include "base/text.hpp"

namespace pooltune::target {

using namespace std::chrono_literals;

CommandTarget::CommandTarget(Program program, Scoring scoring, const Topology& topology)
    : Target({.name = quote_command(redact_arguments(program.command)),
              .reconfiguration_cost = ReconfigurationCost::rerun,
              .may_call_local_server = true}),
      program_(std::move(program)),
      scoring_(std::move(scoring)),
      host_(topology) {}

MeasurementData CommandTarget::run_trial(const Configuration& configuration, const load::TrialOptions& options) {
  return launch_program(program_, configuration, options,
                        [this](auto& process, const auto& monitored) { return measure_run(process, monitored); });
}

/// Without `--timeout`, a run that is far slower than every earlier one is of no use, whether or not it would end.
Seconds CommandTarget::choose_timeout(Seconds remaining_budget) const {
  return program_.timeout.value_or(longest_success_ ? (scoring_.metric ? 10 : 4) * *longest_success_ + 2s
                                                    : remaining_budget / 4);
}

MeasurementData CommandTarget::measure_run(system::Subprocess& process, const load::TrialOptions& options) {
  const Seconds remaining = options.deadline - Clock::now();
  const auto timeout = choose_timeout(remaining);
  const auto before = host_.take_sample();
  if (!process.run_to_completion(std::min(timeout, remaining), options.on_poll)) {
    if (remaining < timeout) throw DeadlineExceeded();
    throw load::TrialFailed({FailureKind::timeout, "timed out: it had not exited after " + format_time(timeout)});
  }
  const auto after = host_.take_sample();
  if (const auto failure = process.get_failure()) throw MeasurementError(*failure);
  const double score = read_score(process, options);
  if (process.has_orphans())
    add_note("The command left processes running, which were terminated. Their remaining work is not in its time.");
  const auto elapsed = process.get_elapsed_time();
  longest_success_ = std::max(longest_success_.value_or(0s), elapsed);
  return {.score = score,
          .throughput = scoring_.metric && !scoring_.lower_is_better ? score : 1 / score,
          .window = elapsed,
          .counts = {.submitted = 1, .completed = 1},
          .cpu = {.tasks = process.read_cpu_time() / elapsed},
          .host = host_.compute_activity(before, after, process.read_cpu_time())};
}

double CommandTarget::read_score(const system::Subprocess& process, const load::TrialOptions& options) {
  if (!scoring_.metric) return process.get_elapsed_time().count();
  const auto score = scoring_.metric->parse_score(process.get_output(), options.deadline);
  if (!score) throw MeasurementError("its output has no number that matches --metric");
  if (*score <= 0) throw MeasurementError(fmt::format("its metric is {}, and must be above 0", *score));
  return *score;
}

}  // namespace pooltune::target
