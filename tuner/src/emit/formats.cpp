#include "emit/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "emit/emit.hpp"

namespace pooltune::emit {
namespace {

using Properties = std::vector<std::pair<std::string, std::string>>;

/// Lower case, without dashes and underscores: Spring Boot binds every such spelling of a prefix.
std::string normalize_pool_name(const std::string& name) {
  return replace_all(replace_all(to_lower_case(name), "-", ""), "_", "");
}

std::string format_properties(const std::string& prefix, const Properties& properties) {
  std::string text;
  for (const auto& [key, value] : properties) text += fmt::format("{}.{}={}\n", prefix, key, value);
  return text;
}

std::string format_yaml(const std::string& prefix, const Properties& properties) {
  std::string text;
  std::string indent;
  for (const auto part : split(prefix, '.')) {
    text += fmt::format("{}{}:\n", indent, part);
    indent += "  ";
  }
  for (const auto& [key, value] : properties) text += fmt::format("{}{}: {}\n", indent, key, value);
  return text;
}

/// Jetty's maximum includes its acceptor, selector and reserved threads.
struct JettyThreads {
  explicit JettyThreads(const PoolValues& values)
      : selector_count(std::max(1, std::min(values.cpu_count / 2, values.max / 16))),
        internal_count(1 + selector_count +
                       static_cast<int>(std::bit_ceil(static_cast<unsigned>(
                           std::clamp((values.max + values.max / 3 + 8) / 8, 1, values.cpu_count))))),
        max(values.max + internal_count) {}

  std::string format_remark() const {
    return fmt::format("The maximum includes {} threads that Jetty uses internally.", internal_count);
  }

  int selector_count;
  int internal_count;
  int max;
};

/// Tomcat and Jetty add threads before they queue, so they reach the maximum quickly and need only half of it idle.
int compute_spare_threads(const PoolValues& values) { return (values.max + 1) / 2; }

Snippet make_spring_snippet(const PoolValues& values, const EmitOptions& options) {
  const auto make_snippet = [&](const std::string& prefix, const std::string& remark, const Properties& properties) {
    return Snippet{"# {}", remark,
                   (options.format == Format::spring ? format_properties : format_yaml)(prefix, properties)};
  };
  const auto queue_capacity = std::to_string(values.abort_queue_capacity);
  const auto prefix = normalize_pool_name(options.pool);
  const std::string abort_remark =
      "Spring Boot has no property for the policy, so the queue is sized for abort: overflow throws "
      "TaskRejectedException.";
  if (prefix.starts_with("server.tomcat")) {
    return make_snippet(
        "server.tomcat.threads",
        "Tomcat adds threads before it queues. Overflow closes the connection, so the queue is sized for abort. Its "
        "key needs Spring Boot 3.3.",
        {{"min-spare", std::to_string(compute_spare_threads(values))},
         {"max", std::to_string(values.max)},
         {"max-queue-capacity", queue_capacity}});
  }
  if (prefix.starts_with("server.jetty")) {
    const JettyThreads jetty(values);
    return make_snippet("server.jetty.threads", jetty.format_remark(),
                        {{"min", std::to_string(compute_spare_threads(values))},
                         {"max", std::to_string(jetty.max)},
                         {"max-queue-capacity", queue_capacity},
                         {"acceptors", "1"},
                         {"selectors", std::to_string(jetty.selector_count)}});
  }
  if (prefix.starts_with("spring.task.scheduling"))
    return make_snippet("spring.task.scheduling.pool", "A scheduler has only a size.",
                        {{"size", std::to_string(values.max)}});
  if (prefix.starts_with("spring.datasource"))
    throw InputError("--pool " + options.pool + " is a connection pool, not a thread pool: use --emit hikari");
  if (prefix.empty() || prefix.starts_with("spring.task.execution")) {
    return make_snippet("spring.task.execution.pool", abort_remark,
                        {{"core-size", std::to_string(values.core)},
                         {"max-size", std::to_string(values.max)},
                         {"queue-capacity", queue_capacity},
                         {"keep-alive", std::to_string(values.keep_alive_seconds) + "s"}});
  }
  // @Value does not relax spellings, so a prefix in camel case keeps its style.
  const bool is_camel_case = options.pool != to_lower_case(options.pool);
  return make_snippet(
      options.pool, abort_remark,
      {{is_camel_case ? "corePoolSize" : "core-pool-size", std::to_string(values.core)},
       {is_camel_case ? "maxPoolSize" : "max-pool-size", std::to_string(values.max)},
       {is_camel_case ? "queueCapacity" : "queue-capacity", queue_capacity},
       {is_camel_case ? "keepAliveSeconds" : "keep-alive-seconds", std::to_string(values.keep_alive_seconds)}});
}

/// Class names are fully qualified, so that the code compiles wherever it is pasted.
std::string format_java_policy(const std::string& policy) {
  const auto* name = policy == "abort"            ? "Abort"
                     : policy == "discard"        ? "Discard"
                     : policy == "discard-oldest" ? "DiscardOldest"
                                                  : "CallerRuns";
  return fmt::format("new java.util.concurrent.ThreadPoolExecutor.{}Policy()", name);
}

std::string format_java_executor(const PoolValues& values, const std::string& name) {
  return fmt::format(
      R"(java.util.concurrent.atomic.AtomicInteger threadNumber = new java.util.concurrent.atomic.AtomicInteger();
java.util.concurrent.ThreadPoolExecutor executor = new java.util.concurrent.ThreadPoolExecutor(
    {}, {}, {}, java.util.concurrent.TimeUnit.SECONDS,
    new java.util.concurrent.{},
    task -> new Thread(task, "{}-" + threadNumber.incrementAndGet()),
    {});
)",
      values.core, values.max, values.keep_alive_seconds,
      values.queue_capacity > 0 ? fmt::format("ArrayBlockingQueue<>({})", values.queue_capacity)
                                : "SynchronousQueue<>()",
      name, format_java_policy(values.policy));
}

std::string format_spring_bean(const PoolValues& values, const std::string& name) {
  return fmt::format(
      R"(@Bean("{0}")
public ThreadPoolTaskExecutor {1}Executor() {{
    ThreadPoolTaskExecutor executor = new ThreadPoolTaskExecutor();
    executor.setCorePoolSize({2});
    executor.setMaxPoolSize({3});
    executor.setQueueCapacity({4});
    executor.setKeepAliveSeconds({5});
    executor.setThreadNamePrefix("{0}-");
    executor.setRejectedExecutionHandler({6});
    return executor;
}}
)",
      name,
      std::isalpha(static_cast<unsigned char>(name[0])) != 0 ? replace_all(normalize_pool_name(name), ".", "") : "task",
      values.core, values.max, values.queue_capacity, values.keep_alive_seconds, format_java_policy(values.policy));
}

std::string format_cpp_pool(const PoolValues& values, const std::string& name) {
  return fmt::format(R"(pool::ThreadPool workers({{.core = {}, .max = {},
                          .queue = pool::Queue::{},
                          .rejection = pool::Rejection::{},
                          .keep_alive = std::chrono::seconds({}), .name = "{}"}});
)",
                     values.core, values.max,
                     values.queue_capacity > 0 ? fmt::format("bounded({})", values.queue_capacity) : "synchronous()",
                     replace_all(replace_control_characters(values.policy), "-", "_"), values.keep_alive_seconds, name);
}

std::string format_tomcat_executor(const PoolValues& values, const std::string& name) {
  return fmt::format(
      R"(<Executor name="{0}" namePrefix="{0}-" minSpareThreads="{1}" maxThreads="{2}" maxQueueSize="{3}" maxIdleTime="{4}000"/>
)",
      name, compute_spare_threads(values), values.max, std::max(1, values.abort_queue_capacity),
      values.keep_alive_seconds);
}

}  // namespace

Snippet make_thread_snippet(const PoolValues& values, const EmitOptions& options) {
  const auto name = options.pool.empty() ? "workers" : options.pool;
  const auto process_remark =
      values.process_count ? fmt::format("{} threads in total; each worker uses at most one CPU.",
                                         std::int64_t{*values.process_count} * values.threads_per_process)
                           : "The threads are for each worker. Keep the number of workers that the command ran with.";
  const JettyThreads jetty(values);
  switch (options.format) {
    case Format::spring_bean:
      return {"// {}", "", format_spring_bean(values, name)};
    case Format::java:
      return {"// {}", "", format_java_executor(values, name)};
    case Format::cpp:
      return {"// {}", "", format_cpp_pool(values, name)};
    case Format::tomcat:
      return {"<!-- {} -->",
              fmt::format(
                  "Put it in <Service>, and give the Connector executor=\"{}\". Tomcat adds threads before it queues.",
                  name),
              format_tomcat_executor(values, name)};
    case Format::jetty:
      return {"# {}", jetty.format_remark(),
              format_properties("jetty", {{"threadPool.minThreads", std::to_string(compute_spare_threads(values))},
                                          {"threadPool.maxThreads", std::to_string(jetty.max)},
                                          {"threadPool.idleTimeout", std::to_string(values.keep_alive_seconds) + "000"},
                                          {"http.acceptors", "1"},
                                          {"http.selectors", std::to_string(jetty.selector_count)}})};
    case Format::gunicorn:
      return {"# {}", process_remark,
              (values.process_count ? fmt::format("workers = {}\n", *values.process_count) : "") +
                  fmt::format("threads = {}\nworker_class = \"gthread\"\n", values.threads_per_process)};
    case Format::puma:
      return {"# {}", process_remark,
              (values.process_count ? fmt::format("workers {}\n", values.process_count > 1 ? *values.process_count : 0)
                                    : "") +
                  fmt::format("threads {0}, {0}\n", values.threads_per_process)};
    default:
      return make_spring_snippet(values, options);
  }
}

Snippet make_hikari_snippet(int connection_count, const EmitOptions& options) {
  const auto pool_size = std::to_string(connection_count);
  return {"# {}",
          fmt::format("{} connections in total across {} (set with --replicas); the database must allow that many.",
                      std::int64_t{connection_count} * options.replicas, format_count(options.replicas, "replica")),
          format_properties(options.pool.empty() ? "spring.datasource.hikari" : options.pool,
                            {{"maximum-pool-size", pool_size}, {"minimum-idle", pool_size}})};
}

}  // namespace pooltune::emit
