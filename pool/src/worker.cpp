// The worker loop: run a task, search for the next one, and park while the queue is empty.

#include <algorithm>

#include "core.hpp"

namespace pool::detail {
namespace {

using namespace std::chrono_literals;

/// How long all workers must be idle before excess queue segments are unmapped.
constexpr auto segment_release_delay = 250ms;

thread_local Core* current_pool = nullptr;

}  // namespace

Core* Core::get_current_pool() noexcept { return current_pool; }

inline bool Core::try_dequeue_task(Task& task) {
  if (!queue_.pop(task)) return false;
  if (!blocked_submitters_.empty() && !is_synchronous_) [[unlikely]] {
    blocked_submitters_.wake_one();
  }
  return true;
}

inline void Core::run_task(Worker& worker, Task& task) {
  worker.is_active.store(true, std::memory_order_relaxed);
  if (has_task_hooks_) error_sink_->invoke_and_report(options_.hooks.before_task);
  std::exception_ptr error;
  try {
    task();
  } catch (...) {
    error = std::current_exception();
    error_sink_->report_error(error);
  }
  task.reset();
  if (uses_worker_permits_) {
    ++worker_permits_;
    if (is_synchronous_ && !blocked_submitters_.empty()) blocked_submitters_.wake_one();
  }
  if (has_task_hooks_) error_sink_->invoke_and_report(options_.hooks.after_task, error);
  worker.completed_count.store(worker.completed_count.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  worker.is_active.store(false, std::memory_order_release);
}

void Core::run_worker_loop(WorkerList::iterator worker) {
  const ErrorSink::Scope scope(*error_sink_);
  current_pool = this;
  error_sink_->invoke_and_report(options_.threads.on_start, worker->number);
  Task task = std::move(worker->first_task);
  while (task || (!is_above_max_size() && try_dequeue_task(task)) || search_for_task(*worker, task)) {
    run_task(*worker, task);
  }
  error_sink_->invoke_and_report(options_.threads.on_exit, worker->number);
  unregister_worker(worker);
  current_pool = nullptr;
}

/// Returns true with the next task in `task`, or false if the worker has retired.
bool Core::search_for_task(Worker& worker, Task& task) {
  ++searching_count_;
  const bool has_task = wait_for_task(worker, task);
  // Producers that read a nonzero searching_count_ woke no worker. So after decrementing it to 0, recheck the queue and
  // wake an idle worker if it is non-empty. seq_cst pairs with the tail compare-exchange in TicketQueue::push(): either
  // this recheck sees the task, or the producer sees the count at 0.
  if (--searching_count_ == 0 && !idle_workers_.empty() && !queue_.empty()) wake_idle_worker();
  return has_task;
}

bool Core::wait_for_task(Worker& worker, Task& task) {
  const auto idle_since = Clock::now();
  if (worker.should_spin && !is_above_max_size() && spin_for_task(task, idle_since + max_spin_duration)) return true;
  for (auto idle_deadline = no_deadline;;) {
    if (is_above_max_size() && try_retire_worker(false)) return false;
    if (try_dequeue_task(task)) {
      // The factor 2 allows for wake-up latency.
      worker.should_spin = Clock::now() - idle_since < 2 * max_spin_duration;
      return true;
    }
    const bool timed_out = idle_deadline != no_deadline && Clock::now() >= idle_deadline;
    if ((timed_out || shut_down_.load()) && try_retire_worker(timed_out)) return false;
    park_worker(idle_deadline);
  }
}

bool Core::spin_for_task(Task& task, Clock::time_point deadline) {
  return searching_count_.load(std::memory_order_relaxed) <= max_spinning_workers_ &&
         spin_until(deadline, [&] { return try_dequeue_task(task); });
}

/// Blocks until a wake-up or `idle_deadline`. The worker is counted in `searching_count_` on entry and on return.
void Core::park_worker(Clock::time_point& idle_deadline) {
  WaitList::Waiter waiter(idle_workers_);
  --searching_count_;
  if (queue_.empty() && !shut_down_.load() && !is_above_max_size()) {
    // The keep-alive interval starts when the worker is first both idle and eligible to time out.
    idle_deadline = can_time_out() ? std::min(idle_deadline, compute_deadline(keep_alive_.load())) : no_deadline;
    if (queue_.has_excess_segments()) {
      const auto release_deadline = compute_deadline(segment_release_delay);
      const bool all_idle = idle_workers_.size() >= thread_count_.load();
      if (all_idle && !waiter.sleep_until(std::min(release_deadline, idle_deadline))) queue_.free_excess_segments();
    }
    waiter.sleep_until(idle_deadline);
  }
  // wake_idle_worker() has already incremented searching_count_ for the worker that it selects.
  if (!waiter.unregister()) ++searching_count_;
}

void Core::wake_idle_worker() {
  do {
    std::size_t expected_count = 0;
    if (idle_workers_.empty() || !searching_count_.compare_exchange_strong(expected_count, 1)) return;
    if (idle_workers_.wake_one()) return;
    // The idle worker unregistered itself before wake_one(). Meanwhile producers may have read the nonzero
    // searching_count_ and woken no worker, so recheck the queue after the decrement, as every searching worker must.
  } while (--searching_count_ == 0 && !queue_.empty());
}

}  // namespace pool::detail
