#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "base/units.hpp"
#include "domain/labels.hpp"
#include "domain/measurement.hpp"
#include "report/formatting.hpp"
#include "report/sections.hpp"

namespace pooltune::report {
namespace {

std::string format_rejected_share(const Measurement& trial) {
  return format_percent(static_cast<double>(trial->counts.rejected + trial->counts.discarded) /
                        static_cast<double>(std::max<std::uint64_t>(trial->counts.submitted, 1)));
}

std::string format_p99(const std::optional<Latency>& latency) { return latency ? format_time(latency->p99) : "-"; }

}  // namespace

void add_contrasts(Document& document, const Record& record) {
  Table settings_table{
      {make_text_column("pool"), make_text_column("settings"), {"tasks/s"}, {"p99"}, {"rejected"}, make_text_column()}};
  const Measurement* combined_trial = nullptr;
  for (const auto& trial : record.contrasts) {
    if (!trial->classes.empty()) {
      combined_trial = &trial;
      continue;
    }
    settings_table.rows.push_back({trial->configuration.name.value_or("-"), format_label(trial->configuration),
                                   format_optional(trial->throughput, format_number), format_p99(trial->latency.total),
                                   format_rejected_share(trial),
                                   trial->failure                ? "failed: " + trial->failure->message
                                   : trial->open_loop.overloaded ? "overloaded"
                                                                 : ""});
  }
  if (!settings_table.rows.empty()) document.add_heading("Configured and recommended settings, measured");
  document.add_table(std::move(settings_table));
  if (const auto& trials = record.contrasts; trials.size() > 1 && trials[0]->throughput > 0 && trials[1]->throughput &&
                                             trials[0]->latency.total && trials[1]->latency.total &&
                                             trials[1]->classes.empty()) {
    document.add_paragraph(fmt::format(
        "Against the recommended settings, {} changes throughput by {:+.0f}% and p99 by {:+.0f}%, and rejects {} of "
        "tasks rather than {}.",
        trials[1]->configuration.name.value_or("-"), 100 * (*trials[1]->throughput / *trials[0]->throughput - 1),
        100 * (trials[1]->latency.total->p99 / trials[0]->latency.total->p99 - 1), format_rejected_share(trials[1]),
        format_rejected_share(trials[0])));
  }
  if (combined_trial == nullptr) return;
  document.add_heading("All configured pools running concurrently, with an equal share of the load each");
  Table table{{make_text_column("pool"), {"submitted"}, {"completed"}, {"rejected"}, {"p99"}}};
  for (const auto& task_class : (*combined_trial)->classes) {
    table.rows.push_back({task_class.name, std::to_string(task_class.submitted), std::to_string(task_class.completed),
                          std::to_string(task_class.rejected), format_p99(task_class.latency)});
  }
  document.add_table(std::move(table));
}

}  // namespace pooltune::report
