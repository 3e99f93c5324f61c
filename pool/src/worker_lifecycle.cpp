// Worker lifecycle: starting, resizing, retiring and shutting down.

#include <algorithm>

#include "core.hpp"
#include "futex.hpp"

namespace pool::detail {
namespace {

Options validate_and_return(Options options) {
  validate(options);
  return options;
}

}  // namespace

Core::Core(Options options)
    : options_(validate_and_return(std::move(options))),
      is_synchronous_(options_.queue.kind == Queue::Kind::synchronous),
      uses_worker_permits_(is_synchronous_ || options_.growth == Growth::threads_first),
      has_task_hooks_(options_.hooks.before_task || options_.hooks.after_task),
      max_spinning_workers_(available_cpus() / 2),
      error_sink_(std::make_shared<ErrorSink>(options_.name, options_.on_error)),
      core_size_(options_.core),
      max_size_(options_.max.value_or(options_.core)),
      keep_alive_(options_.keep_alive),
      core_timeout_(options_.core_timeout),
      queue_(options_.queue) {}

/// The core limit is at least 1, because a task needs a worker even if the core size is 0.
std::size_t Core::get_thread_limit(SizeLimit size_limit) const noexcept {
  return size_limit == SizeLimit::max ? max_size_.load() : std::max<std::size_t>(core_size_.load(), 1);
}

/// If thread creation fails, the pool continues with its existing workers. If it has none, the error is rethrown to the
/// submitter, which retains `first_task`.
bool Core::try_start_worker(Task& first_task, SizeLimit size_limit) {
  const auto self_reference = shared_from_this();  // first_task may destroy the ThreadPool before mutex_ is unlocked
  std::unique_lock lock(mutex_);
  if (shut_down_.load() || thread_count_.load() >= get_thread_limit(size_limit)) return false;
  try {
    start_worker_locked(first_task);
    return true;
  } catch (...) {
    if (thread_count_.load() == 0 && first_task) throw;
    const bool is_first_failure = !std::exchange(thread_start_failed_, true);
    lock.unlock();
    if (is_first_failure) error_sink_->report_error(std::current_exception());
    return false;
  }
}

void Core::start_worker_locked(Task& first_task) {
  const auto& factory = options_.threads;
  const auto number = started_count_ + 1;
  if (factory.on_create) factory.on_create(number);
  std::span<const int> cpus = factory.cpus;
  if (factory.pin) cpus = cpus.subspan(started_count_ % cpus.size(), 1);

  const bool starts_idle = !first_task;
  const auto worker = workers_.emplace(workers_.end());
  worker->number = number;
  worker->is_active = !starts_idle;
  worker->first_task = std::move(first_task);
  ++thread_count_;
  try {
    worker->thread = Thread(format_thread_name(get_name(), std::to_string(number)), factory.stack_bytes, cpus,
                            [core = shared_from_this(), worker] { core->run_worker_loop(worker); });
  } catch (...) {
    --thread_count_;
    first_task = std::move(worker->first_task);
    workers_.erase(worker);
    throw;
  }
  started_count_ = number;
  peak_thread_count_ = std::max(peak_thread_count_, thread_count_.load());
  thread_start_failed_ = false;
  if (thread_count_.load() == 1) queue_.open();
  if (starts_idle && uses_worker_permits_) {
    ++worker_permits_;
    blocked_submitters_.wake_one();
  }
}

std::size_t Core::prestart_core_workers() {
  const std::lock_guard lock(mutex_);
  std::size_t started_count = 0;
  for (Task empty_task; !shut_down_.load() && thread_count_.load() < core_size_.load(); ++started_count) {
    start_worker_locked(empty_task);
  }
  return started_count;
}

void Core::update_configuration(const std::function<void(Options&)>& update_options) {
  std::size_t additional_worker_count = 0;
  {
    const std::lock_guard lock(mutex_);
    Options new_options{.core = core_size_.load(),
                        .max = max_size_.load(),
                        .keep_alive = keep_alive_.load(),
                        .name = get_name(),
                        .core_timeout = core_timeout_.load()};
    update_options(new_options);
    validate(new_options);
    if (new_options.core > core_size_.load()) additional_worker_count = new_options.core - core_size_.load();
    core_size_ = new_options.core;
    max_size_ = *new_options.max;
    keep_alive_ = new_options.keep_alive;
    core_timeout_ = new_options.core_timeout;
  }
  // Start workers for the tasks that are already queued. The queue size is read once, because new workers dequeue tasks
  // immediately.
  Task empty_task;
  for (additional_worker_count = std::min(additional_worker_count, queue_.size());
       additional_worker_count > 0 && try_start_worker(empty_task, SizeLimit::core);) {
    --additional_worker_count;
  }
  idle_workers_.wake_all();
  blocked_submitters_.wake_all();
}

/// Decrements `thread_count_` and returns true if, rechecked under `mutex_`, the calling worker may still retire.
bool Core::try_retire_worker(bool timed_out) {
  const std::lock_guard lock(mutex_);
  if (shut_down_.load() && queue_.empty()) {
    --thread_count_;
    return true;
  }
  const bool exceeds_max_size = is_above_max_size();
  if (!exceeds_max_size && !(timed_out && can_time_out())) return false;
  if (uses_worker_permits_ && !try_acquire_permit()) {
    // No permit is available, so an admitted task depends on this worker. Above the maximum size the task can wait in
    // the queue for another worker, unless the queue is synchronous.
    if (is_synchronous_ || !exceeds_max_size) return false;
    --worker_permits_;
  }
  const bool is_last_worker = --thread_count_ == 0;
  if (exceeds_max_size || (is_last_worker ? queue_.close_if_empty() : queue_.empty())) return true;
  ++thread_count_;
  if (uses_worker_permits_) ++worker_permits_;
  return false;
}

void Core::unregister_worker(WorkerList::iterator worker) {
  blocked_submitters_.wake_one();  // a submitter that blocked at the maximum size can now start a worker
  Thread previous_thread;          // joined after mutex_ is unlocked
  std::unique_lock lock(mutex_);
  exited_completed_count_ += worker->completed_count.load(std::memory_order_relaxed);
  previous_thread = std::exchange(last_exited_thread_, std::move(worker->thread));
  workers_.erase(worker);
  terminate_if_done(lock);
}

void Core::terminate_if_done(std::unique_lock<std::mutex>& lock) {
  if (!shut_down_.load() || !workers_.empty() || std::exchange(terminating_, true)) return;
  lock.unlock();
  queue_.free_excess_segments();
  error_sink_->invoke_and_report(options_.hooks.terminated);
  lock.lock();
  terminated_ = true;
  termination_condition_.notify_all();
}

void Core::shutdown() {
  const auto self_reference = shared_from_this();  // a thread that awaits termination may then destroy the ThreadPool
  std::unique_lock lock(mutex_);
  queue_.close();
  shut_down_ = true;
  idle_workers_.wake_all();
  blocked_submitters_.wake_all();
  terminate_if_done(lock);
}

std::vector<Task> Core::shutdown_now() {
  const auto self_reference = shared_from_this();
  shutdown();
  std::vector<Task> unstarted_tasks;
  // A task admitted to a synchronous queue is already assigned to a worker, so it is not returned.
  for (Task task; !is_synchronous_ && queue_.pop(task);) unstarted_tasks.push_back(std::exchange(task, {}));
  // Fail the futures and request the stop after draining, so that the workers that they unblock find the queue empty.
  for (auto& task : unstarted_tasks) task.abandon();
  stop_source_.request_stop();
  return unstarted_tasks;
}

bool Core::await_termination_until(Clock::time_point deadline) {
  if (deadline == no_deadline && get_current_pool() == this) {
    throw Deadlock(get_name() + ": a worker cannot wait for its own pool to terminate");
  }
  Thread last_thread;  // joined after mutex_ is unlocked
  std::unique_lock lock(mutex_);
  while (!terminated_.load() && wait_on_condition(termination_condition_, lock, deadline)) {
  }
  if (!terminated_.load()) return false;
  last_thread = std::move(last_exited_thread_);
  return true;
}

Stats Core::get_stats() const {
  const std::lock_guard lock(mutex_);
  Stats stats{.threads = thread_count_.load(),
              .largest = peak_thread_count_,
              .queued = is_synchronous_ ? 0 : queue_.size(),
              .completed = exited_completed_count_,
              .ran_in_caller = caller_run_count_.load(std::memory_order_relaxed),
              .rejected = rejected_count_.load(std::memory_order_relaxed),
              .discarded = discarded_count_.load(std::memory_order_relaxed)};
  for (const auto& worker : workers_) {
    stats.active += worker.is_active.load(std::memory_order_acquire) ? 1U : 0U;
    stats.completed += worker.completed_count.load(std::memory_order_relaxed);
  }
  return stats;
}

}  // namespace pool::detail
