#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>
#include <exception>
#include <functional>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "pool/task.hpp"

namespace pool {

/// A thread or task count, convertible from any integer type. A negative `value` throws std::invalid_argument instead
/// of wrapping around.
class Count {
 public:
  template <std::integral Integer>
  constexpr Count(Integer value) : value_(static_cast<std::size_t>(value)) {
    if constexpr (std::signed_integral<Integer>) {
      if (value < 0) throw std::invalid_argument("pool: a size cannot be negative: " + std::to_string(value));
    }
  }
  constexpr operator std::size_t() const noexcept { return value_; }

 private:
  std::size_t value_;
};

/// The kind and capacity of the task queue. `capacity` is exact, and memory is allocated only as tasks are enqueued.
struct Queue {
  enum class Kind { fifo, synchronous, priority };
  static constexpr std::size_t no_bound = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t default_capacity = 4096;

  static constexpr Queue bounded(Count capacity) { return {Kind::fifo, capacity}; }
  static constexpr Queue unbounded() { return {Kind::fifo, no_bound}; }
  /// Direct handoff with capacity 0: a task is accepted only if a worker is available to run it.
  static constexpr Queue synchronous() { return {Kind::synchronous, 0}; }
  /// Dequeues higher priorities first, and equal priorities in FIFO order.
  static constexpr Queue priority(Count capacity = no_bound) { return {Kind::priority, capacity}; }

  bool operator==(const Queue&) const = default;

  Kind kind = Kind::fifo;
  std::size_t capacity = default_capacity;
};

/// The policy applied to a new task when the queue is full and the thread count equals `max`.
enum class Rejection {
  abort,           ///< throw pool::Rejected
  caller_runs,     ///< run it on the submitting thread
  discard,         ///< discard the new task
  discard_oldest,  ///< discard the oldest queued task, or in a priority queue the lowest-priority task
  block,           ///< block the submitting thread until the task can be accepted
};

/// When the pool grows past its core size.
enum class Growth {
  queue_first,    ///< only once the queue is full, like the JDK
  threads_first,  ///< whenever no worker is idle, like Tomcat
};

/// A higher `value` runs first. Only a priority queue uses it.
struct Priority {
  int value = 0;
};

/// Worker thread attributes. Each callback receives the worker's number, which starts at 1 and is the suffix of its
/// thread name.
struct ThreadFactory {
  std::size_t stack_bytes = 0;  ///< 0 selects the system default
  std::vector<int> cpus{};      ///< the workers' CPU affinity; if empty, inherited from the creating thread
  bool pin = false;             ///< pin each worker to one of `cpus`, round-robin
  /// Runs on the creating thread with the pool's mutex held, so it must not call the pool. If it throws, the thread is
  /// not created.
  std::function<void(std::size_t)> on_create{};
  std::function<void(std::size_t)> on_start{};  ///< runs on the worker, before its first task
  std::function<void(std::size_t)> on_exit{};   ///< runs on the worker, after its last task
};

/// An exception thrown by a hook is passed to the error handler, and the pool continues.
struct Hooks {
  std::function<void()> before_task{};
  /// Receives the task's exception, or null if there is none or a future stored it. The worker already counts as
  /// available for the next task.
  std::function<void(const std::exception_ptr&)> after_task{};
  std::function<void()> terminated{};  ///< runs once, after shutdown, when the last worker has exited
};

using ErrorHandler = std::function<void(const std::exception_ptr&)>;

/// Returns the number of CPUs in the calling thread's affinity mask. It ignores a container's CPU quota.
std::size_t available_cpus();

struct Options {
  static constexpr std::size_t most_threads = std::size_t{1} << 22;  ///< Linux's limit on thread IDs

  Count core = available_cpus();
  std::optional<Count> max{};  ///< defaults to `core`
  Queue queue{};
  Rejection rejection = Rejection::caller_runs;
  std::chrono::nanoseconds keep_alive = std::chrono::seconds(60);  ///< idle timeout of workers above `core`
  std::string name = "pool";
  Growth growth = Growth::queue_first;
  bool core_timeout = false;  ///< apply `keep_alive` to core workers too
  bool prestart = false;      ///< start the core workers at construction instead of one per submitted task
  ThreadFactory threads{};
  Hooks hooks{};
  /// If set, replaces `rejection` until shutdown. It is called on the submitting thread.
  std::function<void(Task)> on_rejected{};
  /// Receives every exception that no `Future::get` rethrows. The default prints it to standard error.
  ErrorHandler on_error{};
};

/// Throws std::invalid_argument, with the reason, if `options` is out of range or inconsistent.
void validate(const Options& options);

/// `threads` workers and a queue of capacity 4,096. When the queue is full, the caller runs the task.
inline Options fixed(Count threads, std::string name = "fixed") { return {.core = threads, .name = std::move(name)}; }

/// One worker that runs tasks in FIFO order, and a queue of capacity 4,096. When the queue is full, the caller blocks.
inline Options single(std::string name = "single") {
  return {.core = 1, .rejection = Rejection::block, .name = std::move(name)};
}

/// One worker per concurrent task, up to `max`, with a keep-alive of 60 s. When `max` workers are busy, the caller runs
/// the task.
inline Options cached(Count max = 256, std::string name = "cached") {
  return {.core = 0, .max = max, .queue = Queue::synchronous(), .name = std::move(name)};
}

}  // namespace pool
