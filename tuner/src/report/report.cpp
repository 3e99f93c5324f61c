#include "report/report.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/enum_names.hpp"
#include "base/units.hpp"
#include "report/formatting.hpp"
#include "report/sections.hpp"

namespace pooltune::report {
namespace {

void add_overview(Document& document, const Record& record) {
  Table table{{make_text_column("workload"),
               {format_size_title({}, record.recommendations.front().size_role)},
               {"CPUs"},
               {"formula"},
               {"W/S"},
               make_text_column("limited by"),
               make_text_column()}};
  for (const auto& recommendation : record.recommendations) {
    table.rows.push_back({recommendation.workload, format_optional(recommendation.size, format_number),
                          format_number(recommendation.cpu_budget),
                          format_optional(recommendation.formula_size, format_number),
                          format_optional(recommendation.wait_service_ratio, format_ratio),
                          std::string(to_name(recommendation.limited_by)),
                          recommendation.basis == Basis::predicted ? "predicted"
                          : recommendation.verified                ? "verified"
                                                                   : "not verified"});
  }
  document.add_headline(record.command == "plan" ? "Predicted sizes for pools that share the CPUs"
                                                 : "Pool sizes for this machine");
  if (record.topology) document.add_paragraph(describe_cpu_budget(*record.topology));
  document.add_table(std::move(table));
}

}  // namespace

Document build_document(const Record& record) {
  Document document;
  if (record.command == "topology" && record.topology) add_topology(document, *record.topology);
  if (!record.thread_groups.empty()) add_thread_groups(document, record);
  if (record.command == "audit") add_audit(document, record);
  if (!record.comparisons.empty()) add_comparisons(document, record);
  if (record.fit) add_fit(document, *record.fit);
  const bool predicts_given_size =
      record.prediction && std::ranges::none_of(record.recommendations, [](const auto& recommendation) {
        return recommendation.size.has_value();
      });
  if (predicts_given_size) {
    add_prediction(document, *record.prediction, record);
    return document;
  }
  const bool has_multiple_workloads = record.recommendations.size() > 1;
  if (has_multiple_workloads) add_overview(document, record);
  for (const auto& recommendation : record.recommendations) {
    if (has_multiple_workloads) document.add_heading(recommendation.workload);
    add_recommendation(document, recommendation, record);
    add_trials(document, recommendation, record);
  }
  add_retry_warning(document, record);
  add_contrasts(document, record);
  if (record.topology) {
    for (const auto& note : record.topology->notes) document.add_warning(note);
  }
  for (const auto& note : record.notes) document.add_warning(note);
  if (record.interrupted) document.add_warning("Interrupted. Only the trials that had finished are shown.");
  return document;
}

}  // namespace pooltune::report
