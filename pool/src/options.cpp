#include <pthread.h>

#include <algorithm>
#include <climits>

#include "pool/options.hpp"
#include "thread.hpp"

namespace pool {

void validate(const Options& options) {
  const auto require_condition = [&](bool condition, const std::string& reason) {
    if (!condition) throw std::invalid_argument(options.name + ": " + reason);
  };
  const std::size_t core = options.core;
  const std::size_t max = options.max.value_or(core);
  require_condition(max > 0, "max is 0 but must be at least 1; max defaults to core");
  require_condition(max >= core, "max (" + std::to_string(max) + ") is below core (" + std::to_string(core) + ")");
  require_condition(core <= Options::most_threads,
                    "core exceeds the limit of " + std::to_string(Options::most_threads) + " threads");
  require_condition(options.keep_alive.count() >= 0, "keep-alive is negative");
  require_condition(options.keep_alive.count() > 0 || !options.core_timeout,
                    "core-timeout requires a keep-alive greater than 0");

  const bool is_synchronous = options.queue.kind == Queue::Kind::synchronous;
  require_condition(is_synchronous || options.queue.capacity > 0,
                    "queue capacity 0 is invalid; use a synchronous queue");
  require_condition(!is_synchronous || options.rejection != Rejection::discard_oldest,
                    "discard-oldest cannot be used with a synchronous queue, which stores no tasks");

  const auto& thread_factory = options.threads;
  const auto min_stack_bytes = static_cast<std::size_t>(PTHREAD_STACK_MIN);
  require_condition(thread_factory.stack_bytes == 0 || thread_factory.stack_bytes >= min_stack_bytes,
                    "threads.stack_bytes is below the system minimum of " + std::to_string(min_stack_bytes) + " bytes");
  require_condition(
      std::ranges::all_of(thread_factory.cpus, [](int cpu) { return cpu >= 0 && cpu < detail::max_cpu_count; }),
      "an element of threads.cpus is outside the range 0 to " + std::to_string(detail::max_cpu_count - 1));
  require_condition(!thread_factory.pin || !thread_factory.cpus.empty(),
                    "threads.pin requires a non-empty threads.cpus");
}

}  // namespace pool
