#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/labels.hpp"
#include "domain/measurement.hpp"
#include "report/formatting.hpp"
#include "report/sections.hpp"
#include "report/trial_table.hpp"

namespace pooltune::report {
namespace {

std::string describe_open_loop_method(std::span<const Measurement> summaries) {
  const bool may_be_undersampled =
      !summaries.front()->classes.empty() || std::ranges::any_of(summaries, [](const Measurement& summary) {
        return is_undersampled(summary, Percentile::p99);
      });
  return std::string(
             "Measured. Latency counts from each task's intended arrival, so it includes the queue and any delay of "
             "the submitter.") +
         (may_be_undersampled
              ? " A percentile marked ~ has fewer than five samples beyond it; allow a longer --duration."
              : "");
}

std::string describe_server_method(ParameterRole size_role) {
  if (size_role == ParameterRole::connections)
    return "Measured with every connection busy, so latency includes any queueing in the server.";
  const auto noun = get_role_noun(size_role);
  return fmt::format("Measured with more connections than {}, so latency includes a wait for a {}.", noun.plural,
                     noun.singular);
}

void add_measurement_method(Document& document, std::span<const Measurement> summaries, ParameterRole size_role,
                            const Record& record) {
  int trial_count = 0;
  int converged_count = 0;
  for (const auto& trial : record.trials) {
    if (trial->failure) continue;
    ++trial_count;
    converged_count += trial->precision.ended_by == WindowEnd::precision ? 1 : 0;
  }
  const bool is_adjusted =
      std::ranges::any_of(record.trials, [](const Measurement& trial) { return trial->round > 0; });
  const std::string adjustment = is_adjusted ? " Throughput is adjusted for drift between rounds." : "";
  if (record.score_name && is_adjusted)
    document.add_paragraph("Scores are medians, adjusted for drift between rounds.");
  if (trial_count == 0 || record.score_name) return;
  if (summaries.front()->predicted) return document.add_paragraph("Every figure here is predicted: nothing was run.");
  if (summaries.front()->configuration.load) return document.add_paragraph(describe_open_loop_method(summaries));
  if (record.command == "tune")
    return document.add_paragraph(describe_server_method(size_role) + " ± is the 95% interval." + adjustment);
  const auto convergence =
      is_adjusted ? adjustment
                  : fmt::format(" Of {}, {} ended on reaching a narrow interval and {} at the time limit.",
                                format_count(trial_count, "trial"), converged_count, trial_count - converged_count);
  document.add_paragraph(fmt::format(
      "Measured with every {} busy and one task in flight for each, so latency is a task's own time, including "
      "waits for a CPU or a shared resource, and no backlog. ± is the 95% interval.{}",
      get_role_noun(size_role).singular, convergence));
  const auto& first_policy = summaries.front()->configuration.policy;
  if (std::ranges::any_of(summaries,
                          [&](const Measurement& summary) { return summary->configuration.policy != first_policy; })) {
    document.add_paragraph("Nothing overflows under this load, so the policies should not differ.");
  }
}

void add_failures(Document& document, std::span<const Measurement> summaries) {
  std::set<std::string> reported_texts;
  for (const auto& summary : summaries) {
    const auto& failure = summary->failure;
    if (!failure) continue;
    const auto message = fmt::format("Size {} failed: {}", format_size(summary->configuration), failure->message);
    if (!reported_texts.insert(message).second) continue;
    document.add_warning(message);
    if (failure->output && reported_texts.insert(*failure->output).second) document.add_verbatim(*failure->output);
  }
}

/// The retried attempts whose configuration later succeeded, in execution order. An attempt is excluded if its
/// configuration's summary has the same failure, because `add_failures` reports that.
std::vector<Measurement> find_recovered_attempts(const Record& record) {
  using TrialKey = std::pair<std::string, Configuration>;
  std::set<std::pair<TrialKey, std::string>> summary_failures;
  for (const auto& summary : record.summaries) {
    if (summary->failure)
      summary_failures.emplace(TrialKey(summary->workload, summary->configuration), summary->failure->message);
  }
  std::set<TrialKey> later_successes;
  std::vector<Measurement> attempts;
  for (auto index = record.trials.size(); index-- > 0;) {
    const auto& trial = record.trials[index];
    const TrialKey key(trial->workload, trial->configuration);
    if (!trial->failure) {
      later_successes.insert(key);
    } else if (trial->failure->retried && later_successes.contains(key) &&
               !summary_failures.contains({key, trial->failure->message})) {
      attempts.push_back(trial);
    }
  }
  std::ranges::reverse(attempts);
  return attempts;
}

}  // namespace

void add_trials(Document& document, const Recommendation& recommendation, const Record& record) {
  std::vector<Measurement> summaries;
  for (const auto& summary : record.summaries) {
    if (summary->workload == recommendation.workload) summaries.push_back(summary);
  }
  if (summaries.empty()) return;
  document.add_table(build_trial_table(summaries, recommendation, record));
  add_failures(document, summaries);
  if (record.recommendations.empty() || &recommendation == &record.recommendations.back())
    add_measurement_method(document, summaries, recommendation.size_role, record);
}

void add_retry_warning(Document& document, const Record& record) {
  const auto attempts = find_recovered_attempts(record);
  if (attempts.empty()) return;
  std::set<std::pair<int, std::string>> sorted_sizes;
  for (const auto& attempt : attempts)
    sorted_sizes.emplace(attempt->configuration.size, format_size(attempt->configuration));
  std::vector<std::string> size_labels;
  size_labels.reserve(sorted_sizes.size());
  for (const auto& [size, label] : sorted_sizes) size_labels.push_back(label);
  document.add_warning(fmt::format("{} failed and then succeeded on a retry, at {} {}. {}: {}",
                                   format_count(static_cast<double>(attempts.size()), "attempt"),
                                   size_labels.size() == 1 ? "size" : "sizes", join(size_labels, ", "),
                                   attempts.size() == 1 ? "Cause" : "First cause", attempts.front()->failure->message));
}

}  // namespace pooltune::report
