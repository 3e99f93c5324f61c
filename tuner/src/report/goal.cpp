#include <fmt/format.h>

#include <map>
#include <string>

#include "base/enum_names.hpp"
#include "base/units.hpp"
#include "domain/labels.hpp"
#include "report/formatting.hpp"
#include "report/sections.hpp"

namespace pooltune::report {
namespace {

void add_goal_settings(Document& document, const Recommendation& recommendation) {
  const auto& outcome = *recommendation.goal;
  const std::map<std::string, std::string> values{
      {"core", format_optional(recommendation.core, format_number)},
      {"max", format_optional(recommendation.max, format_number)},
      {"queue", format_optional(recommendation.queue_capacity, format_number)},
      {"policy", recommendation.policy.value_or("-")},
      {"keep-alive", format_optional(recommendation.keep_alive, format_time)}};
  Table table{{make_text_column(), make_text_column(), make_text_column()}};
  for (const auto& [setting, reason] : outcome.reasons) {
    if (values.contains(setting)) table.rows.push_back({setting, values.at(setting), reason});
  }
  document.add_table(std::move(table));
  if (outcome.latency) {
    document.add_paragraph(
        fmt::format("{} {} of {}.",
                    recommendation.basis == Basis::measured ? "Trials at that rate measured a" : "The model predicts a",
                    to_name(outcome.goal.percentile), format_time(outcome.goal.select_latency(*outcome.latency))));
  }
  if (const auto max_rate = outcome.highest_rate; max_rate > outcome.goal.load.rate) {
    document.add_paragraph(fmt::format("Headroom: the goal still holds at {}/s, which is {} times the rate.",
                                       format_number(*max_rate), format_number(*max_rate / outcome.goal.load.rate)));
  } else if (max_rate) {
    document.add_warning("No headroom was shown: the goal was not seen to hold at any higher rate.");
  }
  if (outcome.stack_bytes && outcome.queue_bytes) {
    document.add_paragraph(
        fmt::format("Memory: stacks reserve {}, of which they use only what they touch. A full queue takes {}, besides "
                    "what its tasks hold.",
                    format_byte_count(*outcome.stack_bytes), format_byte_count(*outcome.queue_bytes)));
  }
}

/// Reports interference and burst latency from the trials of the recommended size.
void add_goal_caveats(Document& document, const Recommendation& recommendation, const Record& record) {
  const auto& goal = recommendation.goal->goal;
  for (const auto& summary : record.summaries) {
    const auto& load = summary->configuration.load;
    const auto& latency = summary->latency.total;
    if (summary->workload != recommendation.workload || summary->configuration.size != recommendation.size ||
        summary->configuration.parameters != recommendation.parameters || !latency || !load)
      continue;
    if (load == goal.load && summary->host.disturbed && recommendation.verified) {
      document.add_paragraph("Other processes disturbed its trials, and it still met the goal.");
    }
    if (load->arrivals == Arrivals::bursty && goal.load.arrivals != Arrivals::bursty && goal.limit &&
        goal.select_latency(*latency) > *goal.limit) {
      document.add_paragraph(
          fmt::format("Bursts of three times the rate take {} to {}. To size for them, add --arrivals bursty.",
                      to_name(goal.percentile), format_time(goal.select_latency(*latency))));
    }
  }
}

void add_unmet_goal(Document& document, const Recommendation& recommendation) {
  const auto& outcome = *recommendation.goal;
  if (recommendation.unverified_explanation)
    return document.add_headline(fmt::format("No size was seen to meet {}: {}.", format_label(outcome.goal),
                                             *recommendation.unverified_explanation));
  const auto* verb = outcome.goal.limit ? "meets" : "keeps up with";
  if (!outcome.latency)
    return document.add_headline(fmt::format("No size that was run {} {}.", verb, format_label(outcome.goal)));
  document.add_headline(fmt::format("{} size {} {}.", recommendation.basis == Basis::measured ? "No" : "Predicted: no",
                                    verb, format_label(outcome.goal)));
  document.add_paragraph(fmt::format(
      "The closest gives {} tasks/s and a {} of {}, using {} of {}.",
      format_optional(recommendation.peak_throughput, format_number), to_name(outcome.goal.percentile),
      format_time(outcome.goal.select_latency(*outcome.latency)),
      format_optional(recommendation.peak_cpus_used, format_number), format_count(recommendation.cpu_budget, "CPU")));
  if (!outcome.remedies.empty()) document.add_paragraph("What would meet it:");
  for (const auto& remedy : outcome.remedies) document.add_paragraph("- " + remedy);
}

}  // namespace

void add_goal(Document& document, const Recommendation& recommendation, const Record& record) {
  if (!recommendation.size) return add_unmet_goal(document, recommendation);
  const auto* prefix = recommendation.basis != Basis::measured ? "Predicted: use"
                       : recommendation.verified               ? "Use"
                                                               : "Not verified: the best guess is";
  document.add_headline(fmt::format("{} {} for {}.", prefix, format_recommended_size(recommendation),
                                    format_label(recommendation.goal->goal)));
  add_unverified_warning(document, recommendation);
  add_goal_settings(document, recommendation);
  add_search_evidence(document, recommendation);
  if (const auto& range = recommendation.right_sizes; range && range->high > range->low) {
    document.add_paragraph(fmt::format("Any size from {} to {} {} the goal and is not oversized.", range->low,
                                       range->high,
                                       recommendation.basis == Basis::measured ? "meets" : "is predicted to meet"));
  }
  add_goal_caveats(document, recommendation, record);
}

}  // namespace pooltune::report
