// Task admission: start a worker, enqueue the task, or apply the rejection policy.

#include "core.hpp"

namespace pool::detail {

[[gnu::always_inline]] inline PushResult Core::enqueue_task(Task& task, Priority priority) {
  // Once the task can be dequeued, it may run and destroy the pool. So the callback, which runs before that point,
  // tests whether a worker must be woken or started, and acquires a reference to the pool only in that case.
  std::shared_ptr<Core> self_reference;
  const auto push_result = queue_.push(task, priority, [&] {
    if (should_wake_worker() || thread_count_.load() < core_size_.load(std::memory_order_relaxed)) [[unlikely]] {
      self_reference = acquire_reference();
    }
  });
  if (self_reference) [[unlikely]] {
    wake_or_start_worker();
  }
  return push_result;
}

[[gnu::noinline]] std::shared_ptr<Core> Core::acquire_reference() { return shared_from_this(); }

void Core::wake_or_start_worker() {
  wake_idle_worker();
  // seq_cst on thread_count_ pairs with try_retire_worker(): either a core worker whose keep-alive has just expired
  // sees the task and does not retire, or this load sees the decrement and starts a replacement.
  Task empty_task;
  if (thread_count_.load() < core_size_.load() && !queue_.empty()) try_start_worker(empty_task, SizeLimit::core);
}

[[gnu::always_inline]] inline bool Core::try_admit_fast_path(Task& task, Priority priority) {
  return !uses_worker_permits_ &&
         thread_count_.load(std::memory_order_relaxed) >= core_size_.load(std::memory_order_relaxed) &&
         enqueue_task(task, priority) == PushResult::done;
}

void Core::execute_task(Task& task, Priority priority) {
  if (!task) [[unlikely]] {
    throw std::invalid_argument(get_name() + ": the task is empty");
  }
  if (!try_admit_fast_path(task, priority)) admit_or_reject(task, priority);
}

bool Core::try_admit(Task& task, Priority priority) noexcept {
  try {
    return task && (try_admit_fast_path(task, priority) || admit_task(task, priority) == AdmissionResult::accepted);
  } catch (...) {
    error_sink_->report_error(std::current_exception());
    return false;
  }
}

Core::AdmissionResult Core::admit_task(Task& task, Priority priority) {
  while (!shut_down_.load()) {
    if (thread_count_.load() < get_thread_limit(SizeLimit::core) && try_start_worker(task, SizeLimit::core)) {
      return AdmissionResult::accepted;
    }
    switch (uses_worker_permits_ ? enqueue_with_permit(task, priority) : enqueue_task(task, priority)) {
      case PushResult::done:
        return AdmissionResult::accepted;
      case PushResult::full:
        if (thread_count_.load() < max_size_.load() && try_start_worker(task, SizeLimit::max)) {
          return AdmissionResult::accepted;
        }
        return shut_down_.load() ? AdmissionResult::shut_down : AdmissionResult::full;
      case PushResult::closed:
        // The first worker is starting, the last worker is retiring, or the pool is shutting down. All three
        // transitions hold mutex_, so locking it waits for the transition to finish before the retry.
        const std::lock_guard transition_lock(mutex_);
    }
  }
  return AdmissionResult::shut_down;
}

bool Core::try_acquire_permit() noexcept {
  auto permit_count = worker_permits_.load();
  while (permit_count > 0 && !worker_permits_.compare_exchange_weak(permit_count, permit_count - 1)) {
  }
  return permit_count > 0;
}

PushResult Core::enqueue_with_permit(Task& task, Priority priority) {
  if (!try_acquire_permit()) {
    if (is_synchronous_) return PushResult::full;
    if (thread_count_.load() < max_size_.load() && try_start_worker(task, SizeLimit::max)) return PushResult::done;
    --worker_permits_;
  }
  try {
    const auto push_result = enqueue_task(task, priority);
    if (push_result != PushResult::done) ++worker_permits_;
    return push_result;
  } catch (...) {
    ++worker_permits_;
    throw;
  }
}

void Core::admit_or_reject(Task& task, Priority priority) {
  auto admission = admit_task(task, priority);
  if (admission == AdmissionResult::accepted) return;

  const auto self_reference = shared_from_this();  // the ThreadPool may be destroyed during a callback or wait below
  const auto policy = options_.on_rejected ? Rejection::abort : options_.rejection;
  if (admission == AdmissionResult::full) {
    if (options_.on_rejected) {
      record_rejection();
      return options_.on_rejected(std::move(task));
    }
    if (policy == Rejection::caller_runs) return run_in_caller(task);
    if (policy == Rejection::discard_oldest) admission = admit_with_eviction(task, priority);
    if (policy == Rejection::block) admission = admit_with_blocking(task, priority);
    if (admission == AdmissionResult::accepted) return;
  }
  if (policy == Rejection::discard || policy == Rejection::discard_oldest) return discard_task(task);

  record_rejection();
  if (admission == AdmissionResult::shut_down) throw Rejected(get_name() + ": task rejected: the pool is shut down");
  throw Rejected(get_name() + ": task rejected: " + std::to_string(thread_count_.load()) +
                 " threads are busy and the queue of capacity " + std::to_string(options_.queue.capacity) + " is full");
}

Core::AdmissionResult Core::admit_with_eviction(Task& task, Priority priority) {
  for (;;) {
    Task evicted_task;
    const bool has_evicted = queue_.evict_task(evicted_task, priority);
    if (has_evicted) {
      if (uses_worker_permits_) ++worker_permits_;
      discard_task(evicted_task);
    }
    const auto admission = admit_task(task, priority);
    // If a full priority queue has no task to evict, the new task has the lowest priority.
    const bool is_lowest_priority = !has_evicted && options_.queue.kind == Queue::Kind::priority;
    if (admission != AdmissionResult::full || is_lowest_priority) return admission;
  }
}

Core::AdmissionResult Core::admit_with_blocking(Task& task, Priority priority) {
  for (;;) {
    WaitList::Waiter waiter(blocked_submitters_);
    if (const auto admission = admit_task(task, priority); admission != AdmissionResult::full) {
      // Forward the wake-up: the capacity that it signalled may still be available.
      if (waiter.unregister()) blocked_submitters_.wake_one();
      return admission;
    }
    const BlockedWorkerScope blocked_scope(
        this, [&] { return waiter.is_woken() ? WaitReason::none : WaitReason::queued_task; });
    while (!waiter.sleep_until(blocked_scope.check_deadlock())) {
    }
  }
}

void Core::run_in_caller(Task& task) {
  caller_run_count_.fetch_add(1, std::memory_order_relaxed);
  const ErrorSink::Scope scope(*error_sink_);
  error_sink_->invoke_and_report(task);
  task.reset();
}

void Core::discard_task(Task& task) {
  discarded_count_.fetch_add(1, std::memory_order_relaxed);
  task.reset();
}

}  // namespace pool::detail
