#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "error_sink.hpp"
#include "pool/thread_pool.hpp"
#include "spin.hpp"
#include "thread.hpp"
#include "wait_list.hpp"
#include "work_queue.hpp"

namespace pool::detail {

/// What a worker that is blocked inside a task is waiting for. `none` means that its wait condition already holds.
enum class WaitReason { none, running_task, queued_task };

struct alignas(destructive_interference_size) Worker {
  /// Written only by this worker, so an increment needs no atomic read-modify-write.
  std::atomic<std::uint64_t> completed_count{0};
  std::atomic<bool> is_active{false};
  std::size_t number = 0;
  bool should_spin = false;  ///< the previous wait for a task was short enough to spin
  Task first_task;
  Thread thread;
};

/// The implementation of ThreadPool. Workers share ownership of it, so a task may destroy the ThreadPool.
///
/// The run state transitions from running to shut down to terminated. tests/protocol.pml checks three invariants:
///  1. The queue is open only while the pool is running and has a worker, and the last worker retires only if the queue
///     is empty and closed. Therefore an accepted task always has a worker to run it.
///  2. A worker without a task is either searching (counted in `searching_count_`) or idle (in `idle_workers_`). A
///     producer wakes an idle worker only if `searching_count_` is 0. Therefore, after decrementing `searching_count_`,
///     a worker rechecks the queue. If it is non-empty, a worker that was about to park resumes searching, and the last
///     worker to stop searching wakes an idle worker.
///  3. The worker set, the sizes and the run state change only under `mutex_`. `queue_.push` and `queue_.pop`
///     never lock it.
///
/// admission.cpp admits tasks, worker.cpp runs them, worker_lifecycle.cpp starts, resizes and retires the workers, and
/// deadlock_detector.cpp detects that all workers are blocked on each other.
class Core : public std::enable_shared_from_this<Core> {
 public:
  /// Registers the calling thread as blocked for the lifetime of this object, if the thread is a worker of `pool`.
  class BlockedWorkerScope {
   public:
    /// Other threads also call `get_wait_reason`, with the pool's `mutex_` held. `pool` may dangle: it is only compared
    /// with the calling thread's pool.
    BlockedWorkerScope(const Core* pool, std::function<WaitReason()> get_wait_reason);
    BlockedWorkerScope(const BlockedWorkerScope&) = delete;
    BlockedWorkerScope& operator=(const BlockedWorkerScope&) = delete;
    ~BlockedWorkerScope();

    /// If every worker is blocked and this one waits for a task to be dequeued, starts another worker or throws
    /// pool::Deadlock. Returns the time of the next check.
    Clock::time_point check_deadlock() const;

   private:
    Core* core_;
    std::function<WaitReason()> get_wait_reason_;
    std::list<const BlockedWorkerScope*>::iterator entry_;
  };

  explicit Core(Options options);

  /// Returns the pool of which the calling thread is a worker, or null.
  static Core* get_current_pool() noexcept;

  void execute_task(Task& task, Priority priority);
  /// Admits `task` without applying the rejection policy. A failure does not increment `rejected_count_`.
  bool try_admit(Task& task, Priority priority) noexcept;
  void record_rejection() noexcept { rejected_count_.fetch_add(1, std::memory_order_relaxed); }

  /// Applies `update_options` to the sizes, keep-alive and core timeout. Throws and changes nothing if the result is
  /// invalid.
  void update_configuration(const std::function<void(Options&)>& update_options);
  std::size_t prestart_core_workers();
  void shutdown();
  std::vector<Task> shutdown_now();
  bool await_termination_until(Clock::time_point deadline);

  Stats get_stats() const;
  std::size_t get_queue_size() const noexcept { return queue_.size(); }
  std::size_t get_core_size() const noexcept { return core_size_.load(); }
  std::size_t get_max_size() const noexcept { return max_size_.load(); }
  bool is_shutdown() const noexcept { return shut_down_.load(); }
  bool is_terminated() const noexcept { return terminated_.load(); }
  const std::string& get_name() const noexcept { return options_.name; }
  std::stop_token get_stop_token() const noexcept { return stop_source_.get_token(); }
  const ErrorSink& get_error_sink() const noexcept { return *error_sink_; }

 private:
  enum class AdmissionResult { accepted, full, shut_down };
  enum class SizeLimit { core, max };
  using WorkerList = std::list<Worker>;

  // admission.cpp
  bool try_admit_fast_path(Task& task, Priority priority);
  AdmissionResult admit_task(Task& task, Priority priority);
  PushResult enqueue_task(Task& task, Priority priority);
  std::shared_ptr<Core> acquire_reference();
  void wake_or_start_worker();
  PushResult enqueue_with_permit(Task& task, Priority priority);
  bool try_acquire_permit() noexcept;
  void admit_or_reject(Task& task, Priority priority);
  AdmissionResult admit_with_eviction(Task& task, Priority priority);
  AdmissionResult admit_with_blocking(Task& task, Priority priority);
  void run_in_caller(Task& task);
  void discard_task(Task& task);

  // worker.cpp
  void run_worker_loop(WorkerList::iterator worker);
  void run_task(Worker& worker, Task& task);
  bool try_dequeue_task(Task& task);
  bool search_for_task(Worker& worker, Task& task);
  bool wait_for_task(Worker& worker, Task& task);
  bool spin_for_task(Task& task, Clock::time_point deadline);
  void park_worker(Clock::time_point& idle_deadline);
  void wake_idle_worker();
  bool should_wake_worker() const noexcept { return !idle_workers_.empty() && searching_count_.load() == 0; }

  // worker_lifecycle.cpp
  std::size_t get_thread_limit(SizeLimit size_limit) const noexcept;
  bool try_start_worker(Task& first_task, SizeLimit size_limit);
  void start_worker_locked(Task& first_task);
  bool can_time_out() const noexcept { return core_timeout_.load() || thread_count_.load() > core_size_.load(); }
  bool is_above_max_size() const noexcept { return thread_count_.load() > max_size_.load(); }
  bool try_retire_worker(bool timed_out);
  void unregister_worker(WorkerList::iterator worker);
  void terminate_if_done(std::unique_lock<std::mutex>& lock);

  // Read for every task, and rarely written.
  const Options options_;  ///< initial values: the atomics below hold the current sizes and keep-alive
  const bool is_synchronous_;
  const bool uses_worker_permits_;
  const bool has_task_hooks_;
  const std::size_t max_spinning_workers_;
  const std::shared_ptr<const ErrorSink> error_sink_;
  std::atomic<std::size_t> thread_count_{0};
  std::atomic<std::size_t> core_size_;
  std::atomic<std::size_t> max_size_;
  std::atomic<std::chrono::nanoseconds> keep_alive_;
  std::atomic<bool> core_timeout_;
  std::atomic<bool> shut_down_{false};  ///< set after the queue is permanently closed
  std::atomic<bool> terminated_{false};

  WorkQueue queue_;
  /// LIFO: the most recently parked worker has the warmest caches, and the others can reach their keep-alive timeout.
  alignas(destructive_interference_size) WaitList idle_workers_{WaitList::Order::newest_first};
  alignas(destructive_interference_size) std::atomic<std::size_t> searching_count_{0};
  /// Submitters blocked by Rejection::block.
  alignas(destructive_interference_size) WaitList blocked_submitters_{WaitList::Order::oldest_first};
  /// The worker count minus the unfinished task count: a positive value is the number of workers available for new
  /// tasks. Maintained only for a synchronous queue or threads-first growth.
  alignas(destructive_interference_size) std::atomic<std::ptrdiff_t> worker_permits_{0};
  alignas(destructive_interference_size) std::atomic<std::uint64_t> rejected_count_{0};
  std::atomic<std::uint64_t> discarded_count_{0};
  std::atomic<std::uint64_t> caller_run_count_{0};

  std::stop_source stop_source_;
  mutable std::mutex mutex_;
  std::condition_variable termination_condition_;
  WorkerList workers_;  ///< includes retired workers that are still running `on_exit`
  std::list<const BlockedWorkerScope*> blocked_workers_;
  Thread last_exited_thread_;  ///< each exiting worker joins the previously exited thread
  std::size_t started_count_ = 0;
  std::size_t peak_thread_count_ = 0;
  std::uint64_t exited_completed_count_ = 0;
  bool thread_start_failed_ = false;  ///< the last attempt to start a thread failed, and the error was reported
  bool terminating_ = false;
};

}  // namespace pool::detail
