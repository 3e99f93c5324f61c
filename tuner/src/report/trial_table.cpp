#include "report/trial_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/enum_names.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/goal.hpp"
#include "domain/labels.hpp"
#include "report/formatting.hpp"

namespace pooltune::report {
namespace {

using CellFormatter = std::function<std::string(const Measurement&)>;

/// Builds a table one column at a time.
class TrialTableBuilder {
 public:
  explicit TrialTableBuilder(std::span<const Measurement> trials) : trials_(trials) {
    table_.rows.resize(trials.size());
  }

  /// Omits the column if no trial has a value for it.
  void add_column(Column column, const CellFormatter& format_cell) {
    auto cells = format_cells(format_cell);
    if (is_constant(cells) && (cells.front() == "-" || cells.front().empty())) return;
    append_column(std::move(column), std::move(cells));
  }
  /// Omits the column if all trials have the same value.
  void add_varying_column(std::string title, const CellFormatter& format_cell) {
    auto cells = format_cells(format_cell);
    if (!is_constant(cells)) append_column(make_text_column(std::move(title)), std::move(cells));
  }
  Table release_table() { return std::move(table_); }

 private:
  static bool is_constant(const std::vector<std::string>& cells) {
    return std::ranges::adjacent_find(cells, std::not_equal_to()) == cells.end();
  }
  std::vector<std::string> format_cells(const CellFormatter& format_cell) const {
    std::vector<std::string> cells;
    cells.reserve(trials_.size());
    for (const auto& trial : trials_) cells.push_back(format_cell(trial));
    return cells;
  }
  void append_column(Column column, std::vector<std::string> cells) {
    table_.columns.push_back(std::move(column));
    for (std::size_t row = 0; row < cells.size(); ++row) table_.rows[row].push_back(std::move(cells[row]));
  }

  std::span<const Measurement> trials_;
  Table table_;
};

/// The half-width of the throughput's confidence interval, relative to the throughput.
std::string format_relative_margin(const Measurement& trial) {
  if (!trial->precision.interval || trial->predicted || trial->throughput.value_or(0) <= 0) return "-";
  return fmt::format("{:.1f}%", 100 * (trial->precision.interval->high / *trial->throughput - 1));
}

std::string format_task_count(std::uint64_t count) {
  return count == 0 ? "-" : format_number(static_cast<double>(count));
}

std::string format_cpu_usage(std::optional<double> cpus) { return cpus ? fmt::format("{:.2f}", *cpus) : "-"; }

std::string format_remarks(const Measurement& trial, const Recommendation& recommendation) {
  const auto& configuration = trial->configuration;
  std::vector<std::string> remarks;
  const bool has_goal_load = !recommendation.goal || configuration.load == recommendation.goal->goal.load;
  if (has_goal_load && configuration.layout == Layout::one_pool &&
      configuration.parameters == recommendation.parameters &&
      configuration.core.value_or(configuration.size) == configuration.size) {
    if (configuration.size == recommendation.size)
      remarks.emplace_back(recommendation.verified || trial->predicted ? "recommended" : "best guess");
    if (configuration.size == recommendation.formula_size) remarks.emplace_back("formula");
    if (recommendation.current && configuration.size == recommendation.current->size) remarks.emplace_back("current");
  }
  if (const auto peak_threads = trial->peak.threads) {
    if (configuration.size == 0) remarks.push_back(fmt::format("up to {} threads", *peak_threads));
    if (*peak_threads < configuration.size && !trial->predicted)
      remarks.push_back(fmt::format("grew only to {}", *peak_threads));
  }
  if (trial->open_loop.overloaded) remarks.emplace_back("overloaded");
  if (trial->open_loop.generator_lagged)
    remarks.push_back("generator lagged " + format_optional(trial->open_loop.generator_lag, format_time));
  if (trial->host.disturbed) remarks.emplace_back("disturbed");
  if (trial->failure) remarks.emplace_back("failed");
  return join(remarks, ", ");
}

std::string format_trial_latency(const Measurement& trial, Percentile percentile) {
  if (!trial->latency.total) return "-";
  return (is_undersampled(trial, percentile) ? "~" : "") +
         format_time(Goal{.percentile = percentile}.select_latency(*trial->latency.total));
}

std::string format_class_latency(const Measurement& trial, std::size_t class_index, Percentile percentile) {
  if (class_index >= trial->classes.size() || !trial->classes[class_index].latency) return "-";
  const auto& task_class = trial->classes[class_index];
  const Goal goal{.percentile = percentile};
  return (task_class.completed < goal.get_statistic().min_sample_count ? "~" : "") +
         format_time(goal.select_latency(*task_class.latency));
}

void add_configuration_columns(TrialTableBuilder& builder, std::span<const Measurement> trials,
                               const Recommendation& recommendation, const Record& record) {
  builder.add_column({format_size_title(trials.front()->configuration.parameters, recommendation.size_role)},
                     [](const Measurement& trial) { return format_size(trial->configuration); });
  builder.add_varying_column(
      "layout", [](const Measurement& trial) { return std::string(to_name(trial->configuration.layout)); });
  builder.add_column({"offered/s"}, [](const Measurement& trial) {
    return format_optional(trial->configuration.load, [](Load load) { return format_number(load.rate); });
  });
  builder.add_varying_column("arrivals", [](const Measurement& trial) {
    return format_optional(trial->configuration.load, [](Load load) { return std::string(to_name(load.arrivals)); });
  });
  if (!recommendation.goal || record.command == "sweep" ||
      std::ranges::any_of(trials, [](const Measurement& trial) { return !trial->classes.empty(); })) {
    builder.add_varying_column("queue",
                               [](const Measurement& trial) { return trial->configuration.queue.value_or("-"); });
  }
  builder.add_varying_column("policy",
                             [](const Measurement& trial) { return trial->configuration.policy.value_or("-"); });
  builder.add_varying_column("growth",
                             [](const Measurement& trial) { return trial->configuration.growth.value_or("-"); });
  builder.add_varying_column("pinned",
                             [](const Measurement& trial) { return trial->configuration.pinned ? "yes" : "no"; });
}

void add_throughput_columns(TrialTableBuilder& builder, const Record& record) {
  if (record.score_name) {
    builder.add_column({*record.score_name}, [&](const Measurement& trial) {
      return format_optional(trial->score, [&](double score) {
        return record.score_name == "wall time" ? format_time(Seconds(score)) : format_number(score);
      });
    });
    builder.add_column({"runs"}, [](const Measurement& trial) { return std::to_string(trial->run_count); });
  } else {
    builder.add_column({"tasks/s"},
                       [](const Measurement& trial) { return format_optional(trial->throughput, format_number); });
  }
  builder.add_column({"±"}, format_relative_margin);
}

void add_latency_columns(TrialTableBuilder& builder, const std::vector<TaskClass>& classes,
                         const Recommendation& recommendation) {
  std::set percentiles{Percentile::p50, Percentile::p99};
  if (recommendation.goal) percentiles.insert(recommendation.goal->goal.percentile);
  if (classes.empty()) {
    for (const auto percentile : percentiles) {
      builder.add_column({std::string(to_name(percentile))},
                         [&](const Measurement& trial) { return format_trial_latency(trial, percentile); });
    }
  }
  for (std::size_t index = 0; index < classes.size(); ++index) {
    for (const auto percentile : percentiles) {
      builder.add_column({fmt::format("{} {}", classes[index].name, to_name(percentile))},
                         [&](const Measurement& trial) { return format_class_latency(trial, index, percentile); });
    }
  }
}

void add_count_columns(TrialTableBuilder& builder, const Record& record) {
  builder.add_column({record.command == "tune" ? "errors" : "rejected"},
                     [](const Measurement& trial) { return format_task_count(trial->counts.rejected); });
  builder.add_column({"discarded"},
                     [](const Measurement& trial) { return format_task_count(trial->counts.discarded); });
  // A closed loop always ends with tasks in flight, so only an open loop's count is informative.
  builder.add_column({"unfinished"}, [](const Measurement& trial) {
    return format_task_count(trial->configuration.load ? trial->counts.unfinished : 0);
  });
}

void add_resource_columns(TrialTableBuilder& builder, const Record& record) {
  builder.add_column({"CPUs"}, [](const Measurement& trial) { return format_cpu_usage(trial->cpu.tasks); });
  if (record.command == "tune") {
    builder.add_column({"load's CPUs"}, [](const Measurement& trial) { return format_cpu_usage(trial->cpu.harness); });
    builder.add_column({"memory"}, [](const Measurement& trial) {
      return format_optional(trial->peak.memory_bytes, format_byte_count);
    });
  }
  builder.add_column({"run queue"},
                     [](const Measurement& trial) { return format_optional(trial->task.run_queue, format_time); });
  builder.add_column({"throttled"}, [](const Measurement& trial) {
    return format_optional(trial->host.throttled_fraction, format_percent);
  });
}

}  // namespace

bool is_undersampled(const Measurement& trial, Percentile percentile) {
  return trial->configuration.load &&
         std::ranges::count(trial->latency.undersampled_percentiles, to_name(percentile)) > 0;
}

Table build_trial_table(std::span<const Measurement> trials, const Recommendation& recommendation,
                        const Record& record) {
  TrialTableBuilder builder(trials);
  add_configuration_columns(builder, trials, recommendation, record);
  add_throughput_columns(builder, record);
  add_latency_columns(builder, trials.front()->classes, recommendation);
  add_count_columns(builder, record);
  add_resource_columns(builder, record);
  builder.add_column({"", ColumnKind::remark},
                     [&](const Measurement& trial) { return format_remarks(trial, recommendation); });
  return builder.release_table();
}

}  // namespace pooltune::report
