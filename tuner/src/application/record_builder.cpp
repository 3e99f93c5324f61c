#include "application/record_builder.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <ctime>
#include <random>

#include "domain/size_verdict.hpp"
#include "report/unverified.hpp"

#include "search/summary.hpp"
#include "system/topology.hpp"

namespace pooltune::application {

RecordBuilder::RecordBuilder(std::string command, const std::vector<std::string>& command_line,
                             std::optional<std::uint64_t> seed)
    : redactor(command_line) {
  record.pooltune_version = POOLTUNE_VERSION;
  record.command = std::move(command);
  record.command_line = redact_arguments(command_line);
  record.started_at = fmt::format("{:%FT%T}Z", fmt::gmtime(std::time(nullptr)));
  record.seed = seed ? *seed : std::random_device()() / 2;
  record.machine = system::describe_this_machine();
}

void RecordBuilder::defer_interrupts() {
  if (!deferred_interrupts_) deferred_interrupts_.emplace();
}

const Recommendation& RecordBuilder::add_recommendation(Recommendation recommendation) {
  using enum UnverifiedReason;
  auto& unverified = recommendation.unverified;
  if (record.interrupted) unverified = {interrupted};
  if (!unverified && recommendation.basis != Basis::measured) unverified = {predicted};
  if (!unverified && !recommendation.size) unverified = {goal_unreachable};
  recommendation.verified = !unverified;
  recommendation.unverified_explanation = report::explain_unverified(recommendation);

  // A sweep measures every size of its range, so the range holds although its choice within it is unconfirmed.
  if (recommendation.is_inconclusive() && unverified->reason != not_confirmed) recommendation.right_sizes.reset();
  if (auto& evidence = recommendation.evidence; evidence && !recommendation.verified) {
    evidence->confidence.reset();
    evidence->share_of_peak.reset();
    const bool needs_time =
        unverified->reason == noisy || unverified->reason == budget_exhausted || unverified->reason == interrupted;
    if (!needs_time) evidence->time_to_verify.reset();
    if (!needs_time && unverified->reason != disturbed) evidence->plausible_sizes.reset();
  }
  if (auto& current = recommendation.current) {
    const bool are_trials_void = unverified && (unverified->reason == interrupted || unverified->reason == no_effect ||
                                                unverified->reason == unverified_input);
    current->verdict = classify_size(current->size, recommendation.right_sizes,
                                     are_trials_void ? SizeEvidence::inconclusive : current->evidence);
  }
  return record.recommendations.emplace_back(std::move(recommendation));
}

const Record& RecordBuilder::finish_record() {
  record.summaries = search::summarize_trials(search::remove_round_levels(record.trials));
  record.elapsed = Clock::now() - start_;
  return record;
}

}  // namespace pooltune::application
