#include "spring/audit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/enum_names.hpp"
#include "base/text.hpp"
#include "domain/configuration.hpp"
#include "record/audit.hpp"
#include "record/record.hpp"
#include "spring/environment.hpp"
#include "spring/pool_checks.hpp"
#include "spring/pool_keys.hpp"
#include "spring/pools.hpp"
#include "spring/size_checks.hpp"

namespace pooltune::spring {
namespace {

bool is_baseline_for_pool(const AuditBaseline& baseline, const ConfiguredPool& pool) {
  return pool.kind != PoolKind::task_scheduling &&
         (baseline.pool.empty() || to_canonical_key(baseline.pool) == to_canonical_key(pool.prefix));
}

std::string format_inconclusive_note(const Recommendation& recommendation) {
  const auto& explanation = recommendation.unverified_explanation;
  const auto note =
      "Pool sizes were not judged because the run is not verified" + (explanation ? ": " + *explanation : "");
  return note + (note.ends_with('.') ? "" : ".");
}

void check_pools(const std::vector<PoolSettings>& pools, bool uses_virtual_threads, std::optional<int> connection_count,
                 const std::optional<AuditBaseline>& baseline, Record& record) {
  auto& findings = record.findings;
  const bool has_conclusive_baseline = baseline && !baseline->recommendation.is_inconclusive();
  if (baseline && !has_conclusive_baseline) record.notes.push_back(format_inconclusive_note(baseline->recommendation));
  for (const auto& settings : pools) {
    const auto kind = record.pools.emplace_back(settings.pool).kind;
    for (const auto field : {Field::max, Field::queue}) {
      if (settings.is_unbounded(field)) record.pools.back().unbounded.emplace_back(to_name(field));
    }
    if (uses_virtual_threads && kind != PoolKind::custom && kind != PoolKind::hikari) {
      findings.push_back(settings.make_finding(
          "virtual-threads", Severity::warning, {},
          "spring.threads.virtual.enabled is on, so this pool's sizes have no effect",
          "remove them, and limit concurrency another way, such as spring.task.execution.simple.concurrency-limit"));
      continue;
    }
    check_size_range(settings, findings);
    if (kind == PoolKind::hikari) continue;
    check_bounds(settings, findings);
    if (connection_count) check_connections(settings, *connection_count, findings);
    if (has_conclusive_baseline && is_baseline_for_pool(*baseline, settings.pool)) {
      check_size(settings, *baseline, findings);
      check_queue_wait(settings, baseline->recommendation, findings);
    }
  }
  std::ranges::stable_sort(
      findings, {}, [](const Finding& finding) { return std::tie(finding.severity, finding.file, finding.line); });
}

}  // namespace

void audit_settings(const Environment& environment, const std::optional<AuditBaseline>& baseline, Record& record) {
  const auto pools = read_pool_settings(environment, record.findings);
  const auto hikari =
      std::ranges::find(pools, PoolKind::hikari, [](const PoolSettings& settings) { return settings.pool.kind; });
  constexpr int default_connection_count = 10;
  std::optional<int> connection_count;
  if (hikari != pools.end() || environment.find_property("spring.datasource.url"))
    connection_count = hikari != pools.end() ? hikari->pool.max : default_connection_count;
  const auto virtual_threads = environment.find_property("spring.threads.virtual.enabled");
  if (const auto legacy_profiles = environment.find_property("spring.profiles");
      legacy_profiles && !legacy_profiles->value.empty()) {
    record.findings.push_back({"spring", "ignored-key", Severity::error, legacy_profiles->file, legacy_profiles->line,
                               "Spring Boot 3 rejects spring.profiles, so the application fails to start",
                               "use spring.config.activate.on-profile"});
  }
  const bool uses_virtual_threads =
      virtual_threads && to_lower_case(environment.resolve_value(*virtual_threads).value_or("")) == "true";
  check_pools(pools, uses_virtual_threads, connection_count, baseline, record);
  for (const auto& settings : pools) {
    for (const auto& [field, source] : settings.sources) {
      if (source.line == 0) record.notes.push_back("The environment variable " + source.key + " overrides the file.");
    }
  }
  if (!environment.get_skipped_lines().empty()) {
    record.notes.push_back(
        fmt::format("Active profiles: {}. The documents for other profiles, at line {}, were not checked; activate "
                    "them with --profile.",
                    join(environment.get_profiles(), ", "), fmt::join(environment.get_skipped_lines(), ", ")));
  }
  if (environment.find_property("spring.config.import"))
    record.notes.emplace_back("The file imports other settings, which were not read.");
}

void audit_executor(int core, std::optional<int> max, std::optional<int> queue_capacity,
                    const std::optional<AuditBaseline>& baseline, Record& record) {
  PoolSettings settings;
  settings.pool.prefix = "executor";
  std::tie(settings.pool.core, settings.pool.max, settings.pool.queue_capacity) = std::tie(core, max, queue_capacity);
  for (const auto& [field, name] :
       {std::pair(Field::core, "the core size"), {Field::max, "the maximum"}, {Field::queue, "the queue's capacity"}}) {
    settings.keys[field] = {name};
    settings.sources[field] = {name, ""};
  }
  check_pools({settings}, false, std::nullopt, baseline, record);
}

std::vector<Configuration> list_runnable_pools(const Environment& environment) {
  Findings ignored_findings;
  std::vector<Configuration> configurations;
  for (const auto& settings : read_pool_settings(environment, ignored_findings)) {
    if (const auto configuration = to_configuration(settings.pool)) configurations.push_back(*configuration);
  }
  return configurations;
}

}  // namespace pooltune::spring
