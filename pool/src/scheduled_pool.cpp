#include "pool/scheduled_pool.hpp"

#include <sys/prctl.h>

#include <condition_variable>
#include <map>
#include <mutex>
#include <vector>

#include "core.hpp"
#include "futex.hpp"

namespace pool {
namespace detail {

using TimerQueue = std::multimap<Clock::time_point, std::shared_ptr<ScheduledTask>>;

struct ScheduledTask {
  bool is_periodic() const noexcept { return period > period.zero(); }

  std::weak_ptr<Scheduler> scheduler;
  Task task;
  Clock::time_point due_time;
  std::chrono::nanoseconds period{0};
  bool is_fixed_rate = false;
  std::atomic<bool> cancelled = false;
  std::optional<TimerQueue::iterator> entry;  ///< set while in the timer queue; guarded by the scheduler's mutex
};

/// The timer queue and its timer thread. A task's destructor may cancel a ScheduledTask, which locks `mutex_`, so no
/// task is destroyed while `mutex_` is held.
class Scheduler {
 public:
  Scheduler(Options options, std::size_t capacity) : worker_pool(std::move(options)), capacity_(capacity) {}

  void start_timer_thread(const ErrorSink& error_sink) {
    error_sink_ = &error_sink;
    timer_thread_ = Thread(format_thread_name(worker_pool.name(), "clock"), 0, {}, [this] { run_timer_loop(); });
  }

  void schedule_task(const std::shared_ptr<ScheduledTask>& scheduled_task) {
    if (!scheduled_task->task) throw std::invalid_argument(worker_pool.name() + ": the task is empty");
    const std::lock_guard lock(mutex_);
    if (closed_ || get_pending_count() >= capacity_) {
      ++rejected_count_;
      throw Rejected(worker_pool.name() + ": task rejected: " +
                     (closed_ ? "the pool is shut down"
                              : std::to_string(capacity_) + " tasks are pending, which is the capacity"));
    }
    insert_task(scheduled_task);
  }

  void cancel_task(ScheduledTask& scheduled_task) {
    const std::lock_guard lock(mutex_);
    // The caller holds a reference, so erasing the entry does not destroy the task under mutex_.
    if (scheduled_task.entry) timer_queue_.erase(*std::exchange(scheduled_task.entry, std::nullopt));
    if (closed_) timer_condition_.notify_one();
  }

  /// Rejects new tasks, and discards periodic tasks and tasks due after `cutoff_time`.
  void close(Clock::time_point cutoff_time) {
    std::vector<std::shared_ptr<ScheduledTask>> dropped_tasks;
    const std::lock_guard lock(mutex_);
    closed_ = true;
    for (auto entry = timer_queue_.begin(); entry != timer_queue_.end();) {
      const auto current_entry = entry++;
      if (current_entry->second->is_periodic() || current_entry->first > cutoff_time) {
        dropped_tasks.push_back(remove_task(current_entry));
      }
    }
    timer_condition_.notify_one();
  }

  void join_timer_thread() { const Thread timer_thread = std::move(timer_thread_); }

  Stats get_stats() const {
    auto stats = worker_pool.stats();
    const std::lock_guard lock(mutex_);
    stats.queued = get_pending_count();
    stats.rejected = rejected_count_;
    return stats;
  }

  ThreadPool worker_pool;

 private:
  std::size_t get_pending_count() const { return timer_queue_.size() + dispatched_count_; }

  void insert_task(const std::shared_ptr<ScheduledTask>& scheduled_task) {
    scheduled_task->entry = timer_queue_.emplace_hint(timer_queue_.end(), scheduled_task->due_time, scheduled_task);
    if (scheduled_task->due_time < wake_time_) {
      wake_time_ = scheduled_task->due_time;
      timer_condition_.notify_one();
    }
  }

  std::shared_ptr<ScheduledTask> remove_task(TimerQueue::iterator entry) {
    auto scheduled_task = std::move(entry->second);
    scheduled_task->entry.reset();
    timer_queue_.erase(entry);
    return scheduled_task;
  }

  void run_timer_loop() {
    prctl(PR_SET_TIMERSLACK, 1);  // the default timer slack would delay every task by 50 us
    std::vector<std::shared_ptr<ScheduledTask>> due_tasks;
    std::unique_lock lock(mutex_);
    while (!closed_ || !timer_queue_.empty()) {
      for (const auto now = Clock::now();
           !timer_queue_.empty() && timer_queue_.begin()->first <= now && due_tasks.size() < 1024;) {
        due_tasks.push_back(remove_task(timer_queue_.begin()));
      }
      if (due_tasks.empty()) {
        wake_time_ = timer_queue_.empty() ? no_deadline : timer_queue_.begin()->first;
        wait_on_condition(timer_condition_, lock, wake_time_);
        wake_time_ = Clock::time_point::min();
        continue;
      }
      dispatched_count_ += due_tasks.size();
      lock.unlock();
      for (auto& scheduled_task : due_tasks) dispatch_task(std::move(scheduled_task));
      due_tasks.clear();
      lock.lock();
    }
    lock.unlock();
    worker_pool.shutdown();
  }

  /// The workers are prestarted and their queue is unbounded, so `try_execute` fails only after `shutdown_now`.
  void dispatch_task(std::shared_ptr<ScheduledTask> scheduled_task) {
    static_cast<void>(worker_pool.try_execute([scheduled_task = std::move(scheduled_task)] {
      // The reference keeps the scheduler alive, so the task may destroy its ScheduledPool.
      if (const auto scheduler = scheduled_task->scheduler.lock()) scheduler->run_task(scheduled_task);
    }));
  }

  void run_task(const std::shared_ptr<ScheduledTask>& scheduled_task) {
    --dispatched_count_;
    if (scheduled_task->cancelled || (scheduled_task->is_periodic() && closed_)) return;
    error_sink_->invoke_and_report(scheduled_task->task);
    if (!scheduled_task->is_periodic()) return;
    scheduled_task->due_time = compute_deadline(
        scheduled_task->period, scheduled_task->is_fixed_rate ? scheduled_task->due_time : Clock::now());
    const std::lock_guard lock(mutex_);
    if (!closed_ && !scheduled_task->cancelled) insert_task(scheduled_task);
  }

  const std::size_t capacity_;
  const ErrorSink* error_sink_ = nullptr;
  mutable std::mutex mutex_;
  std::condition_variable timer_condition_;
  TimerQueue timer_queue_;
  Clock::time_point wake_time_ = Clock::time_point::min();  ///< min() while the timer thread is not blocked
  std::atomic<std::size_t> dispatched_count_ = 0;           ///< tasks that are due but have not started
  std::atomic<bool> closed_ = false;
  std::uint64_t rejected_count_ = 0;
  Thread timer_thread_;
};

}  // namespace detail

bool Timer::cancel() const {
  const auto scheduled_task = scheduled_task_.lock();
  if (!scheduled_task || scheduled_task->cancelled.exchange(true)) return false;
  if (const auto scheduler = scheduled_task->scheduler.lock()) scheduler->cancel_task(*scheduled_task);
  return true;
}

ScheduledPool::ScheduledPool(ScheduledOptions options)
    : scheduler_(std::make_shared<detail::Scheduler>(Options{.core = options.core,
                                                             .queue = Queue::unbounded(),
                                                             .name = std::move(options.name),
                                                             .prestart = true,
                                                             .threads = std::move(options.threads),
                                                             .hooks = std::move(options.hooks),
                                                             .on_error = std::move(options.on_error)},
                                                     options.capacity)) {
  scheduler_->start_timer_thread(get_worker_pool().core_->get_error_sink());
}

ScheduledPool::~ScheduledPool() {
  scheduler_->close(Clock::now());
  scheduler_->join_timer_thread();
  if (detail::Core::get_current_pool() != get_worker_pool().core_.get()) await_termination();
}

ThreadPool& ScheduledPool::get_worker_pool() const noexcept { return scheduler_->worker_pool; }

std::shared_ptr<detail::ScheduledTask> ScheduledPool::make_scheduled_task() const {
  auto scheduled_task = std::make_shared<detail::ScheduledTask>();
  scheduled_task->scheduler = scheduler_;
  return scheduled_task;
}

void ScheduledPool::schedule_task(const std::shared_ptr<detail::ScheduledTask>& scheduled_task, Task task,
                                  Clock::time_point due_time) {
  scheduled_task->task = std::move(task);
  scheduled_task->due_time = due_time;
  const auto scheduler = scheduler_;  // the task may destroy *this before schedule_task() returns
  scheduler->schedule_task(scheduled_task);
}

Timer ScheduledPool::schedule_periodic_task(Task task, std::chrono::nanoseconds initial_delay,
                                            std::chrono::nanoseconds period, bool is_fixed_rate) {
  if (period <= period.zero())
    throw std::invalid_argument(get_worker_pool().name() + ": period must be greater than 0");
  const auto scheduled_task = make_scheduled_task();
  scheduled_task->period = period;
  scheduled_task->is_fixed_rate = is_fixed_rate;
  schedule_task(scheduled_task, std::move(task), detail::compute_deadline(initial_delay));
  Timer timer;
  timer.scheduled_task_ = scheduled_task;
  return timer;
}

Stats ScheduledPool::stats() const {
  auto stats = scheduler_->get_stats();
  if (terminated()) stats.queued = 0;
  return stats;
}

void ScheduledPool::shutdown() { scheduler_->close(detail::no_deadline); }

void ScheduledPool::shutdown_now() {
  scheduler_->close(Clock::time_point::min());
  get_worker_pool().shutdown_now();
}

}  // namespace pool
