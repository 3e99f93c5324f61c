#include "spring/size_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/enum_names.hpp"
#include "base/units.hpp"
#include "domain/configuration.hpp"
#include "domain/labels.hpp"
#include "domain/recommendation.hpp"
#include "domain/size_verdict.hpp"
#include "record/audit.hpp"
#include "spring/pool_keys.hpp"
#include "spring/pools.hpp"

namespace pooltune::spring {

std::optional<Configuration> to_configuration(const ConfiguredPool& pool) {
  constexpr int max_thread_count = 4096;
  const bool are_sizes_known = std::ranges::none_of(pool.unresolved, [](const std::string& field) {
    return field == "core" || field == "max" || field == "queue_capacity";
  });
  if (pool.kind == PoolKind::hikari || !are_sizes_known) return std::nullopt;
  const bool is_server = pool.kind == PoolKind::tomcat || pool.kind == PoolKind::jetty;
  const int core = pool.core.value_or(1);
  const int max =
      pool.max.value_or(pool.queue_capacity || is_server ? std::max(core, max_thread_count) : std::max(core, 1));
  return Configuration{.size = max,
                       .core = is_server ? std::min(core, max) : core,
                       .queue = format_queue(pool.queue_capacity),
                       .policy = "abort",
                       .growth = is_server ? "threads-first" : "queue-first",
                       .name = pool.prefix};
}

void check_size(const PoolSettings& settings, const AuditBaseline& baseline, std::vector<Finding>& findings) {
  const auto& recommendation = baseline.recommendation;
  const auto thread_count = settings.get_reachable_thread_count();
  const auto configuration = to_configuration(settings.pool);
  if (!thread_count || !configuration || configuration->size < std::max(1, *configuration->core) ||
      configuration->size > 1'000'000)
    return;
  const auto add_finding = [&](const char* rule, Severity severity, const std::string& message,
                               const std::string& fix) {
    findings.push_back(settings.make_finding(
        rule, severity, {thread_count == settings.pool.max ? Field::max : Field::core}, message, fix));
  };
  if (!recommendation.size)
    return add_finding("out-of-reach", Severity::warning, "no size meets the goal on these CPUs",
                       "run plan to see what would");
  const auto basis = fmt::format("for {}: the {} size is {}", recommendation.workload, to_name(recommendation.basis),
                                 *recommendation.size);
  const auto size_fix = fmt::format("use {}", *recommendation.size);
  const auto size_and_queue_fix =
      fmt::format("{} for {}, with a queue of {}", size_fix,
                  settings.is_queue_first() ? "both core and max" : settings.get_key_name(Field::max),
                  4 * std::int64_t{recommendation.queue_capacity.value_or(1)});
  switch (classify_size(*thread_count, recommendation)) {
    case SizeVerdict::too_large:
      return add_finding("too-large", Severity::warning,
                         fmt::format("{} threads are too many {}", *thread_count, basis), size_fix);
    case SizeVerdict::too_small:
      return add_finding("too-small", Severity::warning, fmt::format("{} threads are too few {}", *thread_count, basis),
                         recommendation.goal ? size_and_queue_fix : size_fix);
    case SizeVerdict::right:
      if (baseline.do_settings_miss_goal && baseline.do_settings_miss_goal(*configuration)) {
        return add_finding("too-small", Severity::warning,
                           "these settings are predicted to miss the goal, or to reject tasks, " + basis,
                           size_and_queue_fix);
      }
      return add_finding("right-size", Severity::note, fmt::format("{} threads are right {}", *thread_count, basis),
                         "");
    case SizeVerdict::unknown:
      return;
  }
}

void check_queue_wait(const PoolSettings& settings, const Recommendation& recommendation,
                      std::vector<Finding>& findings) {
  const auto capacity = settings.pool.queue_capacity;
  const auto thread_count = settings.get_reachable_thread_count();
  if (capacity <= 0 || thread_count < 1 || !recommendation.service || !recommendation.wait) return;
  const double thread_limited_rate = *thread_count / (*recommendation.service + *recommendation.wait).count();
  const double drain_rate =
      std::min({thread_limited_rate, recommendation.cpu_budget / std::max(recommendation.service->count(), 1e-12),
                recommendation.peak_throughput.value_or(thread_limited_rate)});
  const Seconds wait(*capacity / drain_rate);
  // A queue that is sized for abort holds four times the latency limit. Delay caused by too few threads is excluded.
  const double undersize_factor = std::max(1.0, static_cast<double>(recommendation.size.value_or(0)) / *thread_count);
  const bool exceeds_limit =
      recommendation.goal && wait / undersize_factor > 5 * recommendation.goal->goal.limit.value_or(wait);
  findings.push_back(
      settings.make_finding("queue-wait", exceeds_limit ? Severity::warning : Severity::note, {Field::queue},
                            fmt::format("a full queue of {} makes a task wait {} (predicted){}", *capacity,
                                        format_time(wait), exceeds_limit ? ", far above the latency limit" : ""),
                            exceeds_limit ? "use a shorter queue" : ""));
}

}  // namespace pooltune::spring
