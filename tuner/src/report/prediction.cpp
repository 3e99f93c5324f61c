#include <fmt/format.h>

#include <utility>

#include "base/enum_names.hpp"
#include "base/units.hpp"
#include "domain/labels.hpp"
#include "domain/latency.hpp"
#include "report/sections.hpp"

namespace pooltune::report {

void add_prediction(Document& document, const Prediction& prediction, const Record& record) {
  const auto subject = record.trials.empty() ? "the pool" : format_label(record.trials.front()->configuration);
  document.add_headline(fmt::format("Predicted for {}: {}{} tasks/s.", subject,
                                    prediction.overloaded ? "overloaded, at " : "",
                                    format_number(prediction.throughput)));
  for (const auto& recommendation : record.recommendations) {
    if (recommendation.goal)
      document.add_paragraph(fmt::format("That {} the goal of {}.", recommendation.goal->met ? "meets" : "misses",
                                         format_label(recommendation.goal->goal)));
    add_unverified_warning(document, recommendation);
  }
  Table table{{make_text_column(), {""}}};
  if (prediction.wait_probability) {
    table.rows = {{"wait for a thread", format_percent(*prediction.wait_probability)},
                  {"rejected", format_percent(prediction.rejected_fraction)}};
  }
  for (const auto& statistic : latency_statistics) {
    if (!prediction.latency || statistic.name == Percentile::max) continue;
    table.rows.push_back(
        {fmt::format("{} latency", to_name(statistic.name)), format_time(*prediction.latency.*statistic.member)});
  }
  document.add_table(std::move(table));
  if (!prediction.latency) document.add_warning("The backlog grows without bound, and latency with it.");
  document.add_paragraph(fmt::format("Predicted by {}: nothing was run.", prediction.method));
}

}  // namespace pooltune::report
