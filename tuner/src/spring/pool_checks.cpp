#include "spring/pool_checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>

#include "base/units.hpp"
#include "record/audit.hpp"
#include "spring/pool_keys.hpp"
#include "spring/pools.hpp"

namespace pooltune::spring {

void check_size_range(const PoolSettings& settings, Findings& findings) {
  const auto& pool = settings.pool;
  // Jetty needs an acceptor, a selector and a reserved thread before it serves anything.
  const int min_size = pool.kind == PoolKind::jetty ? 4 : 1;
  if (const auto size = pool.kind == PoolKind::task_scheduling ? pool.core : pool.max; size && *size < min_size) {
    return findings.push_back(
        settings.make_finding("too-few-to-start", Severity::error, {Field::max, Field::core},
                              fmt::format("a pool of {} cannot run, so the application fails to start", *size),
                              fmt::format("use at least {}", min_size)));
  }
  if (!pool.core || !pool.max || *pool.max >= *pool.core) return;
  const bool is_core_size_clamped = pool.kind == PoolKind::tomcat || pool.kind == PoolKind::hikari;
  if (is_core_size_clamped && !settings.sources.contains(Field::core)) return;
  findings.push_back(settings.make_finding(
      "max-below-core", is_core_size_clamped ? Severity::warning : Severity::error, {Field::max, Field::core},
      fmt::format("the maximum of {} is below the {}core size of {}, so {}", *pool.max,
                  settings.sources.contains(Field::core) ? "" : "default ", *pool.core,
                  is_core_size_clamped ? "the core size is silently lowered to it" : "the application fails to start"),
      fmt::format("raise {}, or lower {}", settings.get_key_name(Field::max), settings.get_key_name(Field::core))));
}

void check_bounds(const PoolSettings& settings, Findings& findings) {
  const auto& pool = settings.pool;
  const auto queue_fix = "set " + settings.get_key_name(Field::queue) + " to a bound";
  const bool can_grow = settings.is_queue_first() && pool.core && pool.max > std::max(*pool.core, 1);
  if (can_grow && settings.is_unbounded(Field::queue)) {
    findings.push_back(
        settings.make_finding("unreachable-max", Severity::error, {Field::max},
                              fmt::format("the maximum of {} is never reached: the pool grows past {} only "
                                          "when its queue is full, and the queue has no bound",
                                          *pool.max, *pool.core),
                              queue_fix + ", or raise " + settings.get_key_name(Field::core)));
  } else if (can_grow && !settings.keys.contains(Field::queue)) {
    findings.push_back(
        settings.make_finding("unreachable-max", Severity::warning, {Field::max},
                              fmt::format("the file sets no queue capacity. Unless the code does, the queue "
                                          "has no bound, and the pool never exceeds {} threads",
                                          *pool.core),
                              "give the executor a queue capacity"));
  } else if (settings.is_unbounded(Field::queue) &&
             pool.kind != PoolKind::tomcat) {  // Tomcat's connection limit bounds its queue
    findings.push_back(settings.make_finding(
        "unbounded-queue", Severity::warning, {Field::queue, Field::core, Field::max},
        "the queue has no bound, so under overload queueing delay grows until memory runs out", queue_fix));
  }
  if (settings.is_unbounded(Field::max) && (pool.queue_capacity || !settings.is_queue_first())) {
    findings.push_back(settings.make_finding(
        "unbounded-threads", Severity::warning, {Field::max, Field::queue},
        "the number of threads has no bound, so an overload starts threads until thread creation fails",
        "set " + settings.get_key_name(Field::max)));
  }
  if (pool.kind == PoolKind::task_execution && pool.core_timeout == true && pool.keep_alive < Seconds(1) &&
      pool.keep_alive && std::ranges::none_of(findings, [&](const Finding& finding) {
        return finding.rule == "keep-alive-unit" && finding.prefix == pool.prefix;
      })) {
    findings.push_back(
        settings.make_finding("keep-alive-zero", Severity::error, {Field::keep_alive},
                              "Spring truncates the keep-alive to 0 seconds, which core thread timeout does not "
                              "allow, so the application fails to start",
                              "use at least 1s"));
  }
}

void check_connections(const PoolSettings& settings, int connection_count, Findings& findings) {
  const auto thread_count = settings.get_reachable_thread_count();
  if (!thread_count || *thread_count <= 5 * std::int64_t{connection_count}) return;
  findings.push_back(
      settings.make_finding("threads-exceed-connections", Severity::warning, {Field::max, Field::core},
                            fmt::format("{} threads share {} database connections: if most tasks use one, "
                                        "the other threads only wait, and time out under load",
                                        *thread_count, connection_count),
                            "use fewer threads, or more connections if the database can serve them"));
}

}  // namespace pooltune::spring
