#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "pool/thread_pool.hpp"

namespace pool {

namespace detail {
class Scheduler;
struct ScheduledTask;
}  // namespace detail

/// A handle to a periodic task. Destroying the handle does not cancel the task.
class Timer {
 public:
  Timer() = default;
  /// Prevents further runs and frees the timer queue entry. Returns false if the task was already cancelled or
  /// destroyed.
  bool cancel() const;

 private:
  friend class ScheduledPool;
  std::weak_ptr<detail::ScheduledTask> scheduled_task_;
};

struct ScheduledOptions {
  Count core = 1;
  /// The maximum number of tasks that are scheduled but not started. At this limit, scheduling throws pool::Rejected.
  Count capacity = 1'000'000;
  std::string name = "timer";
  ThreadFactory threads{};
  Hooks hooks{};
  ErrorHandler on_error{};
};

/// Runs delayed and periodic tasks. One timer thread dispatches due tasks to `core` workers.
///
///     pool::ScheduledPool timers;
///     auto reply = timers.after(2s, [] { return poll(); });
///     auto heartbeat_timer = timers.at_fixed_rate(0s, 10s, [] { send_heartbeat(); });
///
/// No task runs before its due time. Runs of one periodic task never overlap. If a run throws, the exception is passed
/// to the error handler and the task is rescheduled.
class ScheduledPool {
 public:
  explicit ScheduledPool(ScheduledOptions options = {});
  ScheduledPool(const ScheduledPool&) = delete;
  ScheduledPool& operator=(const ScheduledPool&) = delete;
  /// Runs the tasks that are due. Discards the others, whose futures fail with pool::Dropped.
  ~ScheduledPool();

  /// Cancelling the returned future frees the timer queue entry immediately.
  template <class Rep, class Period, detail::Runnable F>
  Future<detail::ResultOf<F>> after(std::chrono::duration<Rep, Period> delay, F&& callable) {
    const auto scheduled_task = make_scheduled_task();
    auto [task, future] = get_worker_pool().package_task(
        GuardedCallable<std::decay_t<F>>{std::forward<F>(callable), CancelGuard(scheduled_task)});
    schedule_task(scheduled_task, std::move(task), detail::compute_deadline(delay));
    return std::move(future);
  }

  /// Each run is due `period` after the previous run's due time, so late runs execute back to back.
  template <detail::Runnable F>
  Timer at_fixed_rate(std::chrono::nanoseconds initial_delay, std::chrono::nanoseconds period, F&& callable) {
    return schedule_periodic_task(make_task(std::forward<F>(callable)), initial_delay, period, true);
  }
  /// Each run is due `delay` after the previous run ended.
  template <detail::Runnable F>
  Timer with_fixed_delay(std::chrono::nanoseconds initial_delay, std::chrono::nanoseconds delay, F&& callable) {
    return schedule_periodic_task(make_task(std::forward<F>(callable)), initial_delay, delay, false);
  }

  /// Returns the worker pool's statistics. `queued` includes the tasks that are not yet due.
  Stats stats() const;

  /// Rejects new tasks and cancels periodic tasks. Delayed tasks still run at their due time.
  void shutdown();
  /// Like `shutdown`, but also discards every task that has not started and requests a stop of the running tasks.
  void shutdown_now();
  bool terminated() const noexcept { return get_worker_pool().terminated(); }
  void await_termination() { get_worker_pool().await_termination(); }
  template <class Rep, class Period>
  bool await_termination(std::chrono::duration<Rep, Period> timeout) {
    return get_worker_pool().await_termination(timeout);
  }

 private:
  /// Cancels the ScheduledTask on destruction. Cancelling a future destroys its callable, which owns this guard.
  class CancelGuard {
   public:
    explicit CancelGuard(const std::shared_ptr<detail::ScheduledTask>& scheduled_task) {
      timer_.scheduled_task_ = scheduled_task;
    }
    CancelGuard(CancelGuard&&) noexcept = default;
    CancelGuard& operator=(CancelGuard&&) = delete;
    ~CancelGuard() { timer_.cancel(); }

   private:
    Timer timer_;
  };

  template <class Callable>
  struct GuardedCallable {
    template <class... StopToken>
    std::invoke_result_t<Callable&, StopToken...> operator()(StopToken... stop_token) {
      return std::invoke(callable, stop_token...);
    }
    Callable callable;
    CancelGuard cancel_guard;
  };

  template <class F>
  Task make_task(F&& callable) const {
    if constexpr (detail::Stoppable<F>) {
      return get_worker_pool().bind_stop_token(std::forward<F>(callable));
    } else {
      return std::forward<F>(callable);
    }
  }

  ThreadPool& get_worker_pool() const noexcept;
  std::shared_ptr<detail::ScheduledTask> make_scheduled_task() const;
  void schedule_task(const std::shared_ptr<detail::ScheduledTask>& scheduled_task, Task task,
                     Clock::time_point due_time);
  Timer schedule_periodic_task(Task task, std::chrono::nanoseconds initial_delay, std::chrono::nanoseconds period,
                               bool is_fixed_rate);

  std::shared_ptr<detail::Scheduler> scheduler_;
};

}  // namespace pool
