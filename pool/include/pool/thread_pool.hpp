#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "pool/errors.hpp"
#include "pool/future.hpp"
#include "pool/options.hpp"
#include "pool/task.hpp"

namespace pool {

/// A snapshot, exact when the pool is quiescent. Each task is eventually counted in one of the last four fields, unless
/// `shutdown_now` returns it.
struct Stats {
  std::size_t threads = 0;
  std::size_t active = 0;   ///< workers that are running a task
  std::size_t largest = 0;  ///< the peak value of `threads`
  std::size_t queued = 0;
  std::uint64_t completed = 0;  ///< by workers, including tasks that threw or had been cancelled
  std::uint64_t ran_in_caller = 0;
  std::uint64_t rejected = 0;  ///< rejected with an exception or `false`, or passed to `on_rejected`
  std::uint64_t discarded = 0;
};

/// An executor with the admission rule of Java's ThreadPoolExecutor: below the core size start a thread, else queue,
/// else grow to the maximum, else apply the rejection policy.
///
///     pool::ThreadPool workers({.core = 4, .name = "orders"});
///     workers.execute([] { ship_order(); });
///     int total = workers.submit([] { return compute_total(); }).get();
///
/// Every member is thread-safe. An accepted task runs exactly once, unless it is cancelled, evicted by discard-oldest
/// or returned by `shutdown_now`. A task may take a std::stop_token, on which `shutdown_now` and `Future::cancel`
/// request a stop.
class ThreadPool {
 public:
  explicit ThreadPool(Options options = {});
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  /// Runs the queued tasks and joins the workers. If called on one of those workers it does not block, and the workers
  /// drain the queue and exit asynchronously.
  ~ThreadPool();

  /// Throws pool::Rejected if the rejection policy requires it. Rethrows the thread creation error if the pool has no
  /// worker and cannot start one.
  void execute(Task&& task, Priority priority = {});
  template <detail::Stoppable F>
  void execute(F&& task, Priority priority = {}) {
    execute(bind_stop_token(std::forward<F>(task)), priority);
  }

  /// Returns false where `execute` would apply the rejection policy or throw. A rejected pool::Task is not moved from.
  [[nodiscard]] bool try_execute(Task&& task, Priority priority = {}) noexcept;
  template <detail::Stoppable F>
  [[nodiscard]] bool try_execute(F&& task, Priority priority = {}) {
    return try_execute(bind_stop_token(std::forward<F>(task)), priority);
  }

  template <detail::Runnable F>
  Future<detail::ResultOf<F>> submit(F&& callable, Priority priority = {}) {
    auto [task, future] = package_task(std::forward<F>(callable));
    execute(std::move(task), priority);
    return std::move(future);
  }

  /// Executes `tasks` in order until one is rejected. Returns the number accepted; the rest are not moved from.
  [[nodiscard]] std::size_t execute_all(std::span<Task> tasks, Priority priority = {});

  /// Submits each element of `callables`. The futures of the first rejected element and all later ones fail with
  /// pool::Dropped.
  template <class Range>
  auto submit_all(Range&& callables, Priority priority = {}) {
    std::vector<Task> tasks;
    std::vector<Future<detail::ResultOf<decltype(*std::begin(callables))>>> futures;
    for (auto&& callable : callables) {
      using Element = std::conditional_t<std::is_lvalue_reference_v<Range>, decltype(callable),
                                         std::remove_reference_t<decltype(callable)>&&>;
      auto [task, future] = package_task(static_cast<Element>(callable));
      tasks.push_back(std::move(task));
      futures.push_back(std::move(future));
    }
    static_cast<void>(execute_all(tasks, priority));
    return futures;
  }

  /// `core` must not exceed `max`: to grow, raise `max` first; to shrink, lower `core` first.
  void set_core_size(Count core);
  void set_max_size(Count max);
  void set_keep_alive(std::chrono::nanoseconds keep_alive);
  void set_core_timeout(bool allowed);
  /// Starts workers until the thread count equals the core size. Returns the number started.
  std::size_t prestart();

  std::size_t core_size() const noexcept;
  std::size_t max_size() const noexcept;
  const std::string& name() const noexcept;
  Stats stats() const;

  /// Rejects new tasks; queued tasks still run. It does not block.
  void shutdown();
  /// Like `shutdown`, but also requests a stop of the running tasks, and removes and returns the queued tasks in queue
  /// order. Their futures fail with pool::Dropped.
  std::vector<Task> shutdown_now();
  bool is_shutdown() const noexcept;
  bool terminated() const noexcept;
  /// Blocks until the pool is shut down and every worker has exited.
  void await_termination() { await_termination_until(detail::no_deadline); }
  template <class Rep, class Period>
  bool await_termination(std::chrono::duration<Rep, Period> timeout) {
    return await_termination_until(detail::compute_deadline(timeout));
  }

 private:
  friend class ScheduledPool;
  friend class TaskGroup;

  template <class F>
  Task bind_stop_token(F&& task) const {
    return [task = std::forward<F>(task), stop_token = stop_token_]() mutable { std::invoke(task, stop_token); };
  }

  template <class F>
  std::pair<Task, Future<detail::ResultOf<F>>> package_task(F&& callable) const {
    using T = detail::ResultOf<F>;
    auto* packaged_task =
        new detail::PackagedTask<std::decay_t<F>>(std::forward<F>(callable), core_.get(), stop_token_);
    return {Task(detail::PackagedTaskRunner(packaged_task)),
            Future<T>(detail::CompletionPtr<detail::Result<T>>(packaged_task))};
  }

  bool await_termination_until(Clock::time_point deadline);

  std::shared_ptr<detail::Core> core_;
  std::stop_token stop_token_;
};

}  // namespace pool
