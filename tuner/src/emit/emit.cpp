#include "emit/emit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/labels.hpp"
#include "domain/parameter.hpp"
#include "domain/recommendation.hpp"
#include "emit/formats.hpp"
#include "record/record.hpp"

namespace pooltune::emit {
namespace {

/// Removes the characters that could terminate or continue a line comment in any output format.
std::string sanitize_comment(std::string text) {
  std::erase_if(text, [](unsigned char byte) { return byte > 126; });
  return replace_all(replace_control_characters(text), "\\", "/");
}

std::string format_basis(const Recommendation& recommendation) {
  constexpr std::size_t max_name_length = 80;
  const auto* basis = recommendation.basis == Basis::predicted  ? "predicted, not verified,"
                      : recommendation.basis == Basis::observed ? "observed, not verified,"
                      : recommendation.verified                 ? "measured and verified"
                                                                : "measured but NOT verified";
  const auto objective = recommendation.goal ? format_label(recommendation.goal->goal) : "peak throughput";
  return fmt::format("pooltune: {} for {} ({}; {})", basis, objective,
                     recommendation.workload.substr(0, max_name_length),
                     format_count(recommendation.cpu_budget, "CPU"));
}

/// One interpreter uses one CPU, so the threads are divided among as many processes as the work needs CPUs.
void divide_among_processes(const Recommendation& recommendation, const Record& record, PoolValues& values) {
  values.process_count = find_value(recommendation.parameters, ParameterRole::processes);
  values.threads_per_process = *recommendation.size;
  if (values.process_count) return;
  if (recommendation.size_role == ParameterRole::processes) {
    values.process_count = *recommendation.size;
    values.threads_per_process = 1;
    return;
  }
  if (record.command == "tune") {
    values.process_count = recommendation.fixed_process_count;
    return;
  }
  const double cpus_used = recommendation.service && recommendation.throughput
                               ? *recommendation.throughput * recommendation.service->count()
                               : recommendation.cpu_budget;
  values.process_count = static_cast<int>(
      std::clamp<double>(std::ceil(std::min(recommendation.cpu_budget, cpus_used / 0.6)), 1, values.max));
  values.threads_per_process = (values.max + *values.process_count - 1) / *values.process_count;
}

PoolValues compute_pool_values(const Recommendation& recommendation, const Record& record) {
  const int process_count = find_value(recommendation.parameters, ParameterRole::processes).value_or(1);
  PoolValues values;
  values.max = static_cast<int>(std::clamp<double>(
      static_cast<double>(recommendation.max.value_or(*recommendation.size)) * process_count, 1, 1e8));
  values.core = recommendation.core.value_or(values.max);
  // Without a goal there is no latency budget, so the queue holds a second of work.
  const double tasks_per_second =
      record.score_name ? 10.0 * values.max : recommendation.throughput.value_or(10.0 * values.max);
  values.queue_capacity = recommendation.queue_capacity.value_or(
      static_cast<int>(std::max<double>(values.max, std::min(tasks_per_second, 10'000.0))));
  // The probability of a queue length decays exponentially, so overflow that is rare at one capacity is negligible at
  // four times that capacity.
  values.abort_queue_capacity = recommendation.goal && recommendation.policy != "abort"
                                    ? 4 * std::min(values.queue_capacity, 100'000'000)
                                    : values.queue_capacity;
  values.policy = recommendation.policy.value_or("caller-runs");
  values.keep_alive_seconds =
      static_cast<int>(std::clamp(recommendation.keep_alive.value_or(Seconds(60)).count(), 1.0, 86400.0));
  values.cpu_count = static_cast<int>(std::clamp(std::ceil(recommendation.cpu_budget), 1.0, 1e5));
  divide_among_processes(recommendation, record, values);
  return values;
}

Snippet make_connection_snippet(const Recommendation& recommendation, const EmitOptions& options) {
  const bool has_slots = recommendation.task && recommendation.task->slots;
  if (!has_slots && recommendation.size_role != ParameterRole::connections)
    throw InputError(std::string(hikari_needs_connections_message));
  // `slots` is per replica. A measured connection count is the database's total, so it is divided among the replicas.
  const int connections_per_replica = has_slots ? std::min(*recommendation.task->slots, *recommendation.size)
                                                : std::max(1, *recommendation.size / options.replicas);
  return make_hikari_snippet(connections_per_replica, options);
}

}  // namespace

std::string emit_settings(const Record& record, const EmitOptions& options) {
  auto recommendations = record.recommendations;
  if (const auto selected = std::ranges::find(recommendations, options.pool, &Recommendation::workload);
      selected != recommendations.end())
    recommendations = {Recommendation(*selected)};
  if (recommendations.empty())
    throw InputError(record.command == "observe"
                         ? "--emit needs --group and --peak-rate: a sample taken at low load would undersize the pool"
                         : "--emit: the run has no recommendation");
  if (recommendations.size() > 1 && (record.command != "plan" || !options.pool.empty()))
    throw InputError("--emit: the run has several workloads; choose one with --pool NAME");
  std::vector<std::string> snippets;
  for (const auto& recommendation : recommendations) {
    if (!recommendation.size) throw InputError("--emit: there is no size to emit for " + recommendation.workload);
    auto pool_options = options;
    if (recommendations.size() > 1) pool_options.pool = recommendation.workload;
    std::ranges::replace_if(
        pool_options.pool,
        [](unsigned char character) { return std::isalnum(character) == 0 && character != '.' && character != '_'; },
        '-');
    const auto snippet = pool_options.format == Format::hikari
                             ? make_connection_snippet(recommendation, pool_options)
                             : make_thread_snippet(compute_pool_values(recommendation, record), pool_options);
    auto comment =
        sanitize_comment(format_basis(recommendation) + (snippet.remark.empty() ? "." : ". " + snippet.remark));
    while (pool_options.format == Format::tomcat && comment.find("--") != std::string::npos)
      comment = replace_all(comment, "--", "-");
    snippets.push_back(fmt::format(fmt::runtime(snippet.comment_format), comment) + "\n" + snippet.text);
  }
  return join(snippets, "\n");
}

}  // namespace pooltune::emit
