#include <fmt/format.h>

#include <optional>
#include <string>
#include <utility>

#include "base/enum_names.hpp"
#include "base/units.hpp"
#include "domain/range.hpp"
#include "domain/thread_group.hpp"
#include "report/formatting.hpp"
#include "report/sections.hpp"

namespace pooltune::report {
namespace {

template <class T>
std::string format_range(const std::optional<Range<T>>& range) {
  if (!range) return "-";
  const auto low = format_number(range->low);
  const auto high = format_number(range->high);
  return low == high ? low : low + " to " + high;
}

std::string describe_condition(const ThreadGroup& group) {
  const auto subject = fmt::format("{} ({})", group.name, format_count(group.threads, "thread"));
  switch (group.condition) {
    case GroupCondition::idle:
      return subject + " was idle: observe it again under load.";
    case GroupCondition::oversized:
      return fmt::format("{} is oversized for the present load, which needs {}.", subject,
                         format_range(group.needed_size));
    case GroupCondition::starved:
      return fmt::format("{} is starved: every thread is busy, and the CPUs could support {}.", subject,
                         format_range(group.formula_size));
    case GroupCondition::throttled:
      return subject + " is throttled by its CPU quota: more threads will not help.";
    case GroupCondition::fine:
      return subject + " suits the present load.";
    case GroupCondition::unknown:
      break;
  }
  return fmt::format("{} needs {} for the present load.", subject, format_range(group.needed_size));
}

}  // namespace

void add_thread_groups(Document& document, const Record& record) {
  constexpr std::size_t max_row_count = 30;
  const auto& busiest_group = record.thread_groups.front();
  document.add_headline(describe_condition(busiest_group));
  if (record.topology)
    document.add_paragraph(describe_cpu_budget(*record.topology) + " The groups share that by their use.");
  Table table{{make_text_column("group"),
               {"threads"},
               {"CPUs"},
               {"run queue"},
               {"blocked"},
               {"idle"},
               {"either"},
               {"W/S"},
               {"needs"},
               {"ceiling"},
               make_text_column()}};
  const auto format_mean_threads = [](double threads) { return fmt::format("{:.1f}", threads); };
  for (const auto& group : record.thread_groups) {
    if (!table.rows.empty() && (!group.wait_service_ratio || table.rows.size() == max_row_count)) continue;
    table.rows.push_back({group.name, format_number(group.threads), fmt::format("{:.2f}", group.cpus_used),
                          format_mean_threads(group.run_queue_threads), format_mean_threads(group.blocked_threads),
                          format_mean_threads(group.idle_threads), format_mean_threads(group.uncertain_threads),
                          format_range(group.wait_service_ratio), format_range(group.needed_size),
                          format_range(group.formula_size),
                          group.condition == GroupCondition::unknown ? "" : std::string(to_name(group.condition))});
  }
  const auto omitted_count = record.thread_groups.size() - table.rows.size();
  document.add_table(std::move(table));
  if (omitted_count > 0)
    document.add_paragraph(fmt::format("Not shown: {} that used almost no CPU.",
                                       format_count(static_cast<double>(omitted_count), "group")));
  document.add_paragraph(
      "Run queue, blocked, idle and either are threads on average. Needs is the size for the present load, and ceiling "
      "is N·(1+W/S). "
      "These are observed, and not verified by any trial. Off-peak load understates the need: size for the peak with "
      "--peak-rate.");
  if (const auto& ratio = busiest_group.wait_service_ratio; ratio && ratio->high > 1.5 * ratio->low + 0.5) {
    document.add_warning(
        "W/S is a range because a futex wait may be an idle thread, a lock or a future. To narrow it, give --rate with "
        "--latency, or --jvm for a JVM.");
  }
}

}  // namespace pooltune::report
