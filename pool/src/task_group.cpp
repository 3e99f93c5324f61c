#include "pool/task_group.hpp"

#include <condition_variable>
#include <mutex>
#include <vector>

#include "core.hpp"

namespace pool {

/// Only runners are submitted to the pool; each runs the group's tasks until none is queued. A runner that is rejected,
/// discarded or delayed loses no task, because the waiting thread runs all remaining tasks.
class TaskGroup::State : public std::enable_shared_from_this<State> {
 public:
  explicit State(detail::Core& core) : core_(core) {}

  void add_task(Task task) {
    if (!task) throw std::invalid_argument(core_.get_name() + ": the task is empty");
    std::unique_lock lock(mutex_);
    tasks_.push_back(std::move(task));
    ++unfinished_count_;
    has_queued_task_ = true;
    state_changed_.notify_all();
    try_submit_runner(lock);
  }

  std::exception_ptr wait() {
    std::unique_lock lock(mutex_);
    while (unfinished_count_ > 0) {
      if (!has_queued_task_) {
        wait_for_state_change(lock);
        continue;
      }
      // The waiter pops the newest task, whose data is in its cache. Runners pop the oldest, which in a recursive
      // decomposition is the largest.
      Task task = std::move(tasks_.back());
      tasks_.pop_back();
      compact_task_queue();
      if (has_queued_task_) try_submit_runner(lock);
      run_task(task, lock);
    }
    return std::exchange(error_, nullptr);
  }

  void report_error(const std::exception_ptr& error) const { core_.get_error_sink().report_error(error); }

 private:
  struct RunnerCountDecrementer {
    void operator()(State* state) const noexcept { --state->runner_count_; }
  };

  void try_submit_runner(std::unique_lock<std::mutex>& lock) {
    // In a deep recursion every worker is busy, and further runners would accumulate in the pool's queue and find no
    // task to run.
    const bool on_worker = detail::Core::get_current_pool() == &core_ || nesting_depth > 0;
    if (runner_count_ >= core_.get_max_size() ||
        (on_worker && core_.get_queue_size() >= std::max<std::size_t>(core_.get_core_size(), 1))) {
      return;
    }
    ++runner_count_;
    lock.unlock();
    {
      // `count_guard` is declared after `state`, so it decrements runner_count_ before `state` is released, whether or
      // not the runner runs.
      struct Runner {
        void operator()() { state->drain_tasks(count_guard); }
        std::shared_ptr<State> state;
        std::unique_ptr<State, RunnerCountDecrementer> count_guard;
      };
      Task runner(Runner{shared_from_this(), std::unique_ptr<State, RunnerCountDecrementer>(this)});
      core_.try_admit(runner, {});
    }
    lock.lock();
  }

  void drain_tasks(std::unique_ptr<State, RunnerCountDecrementer>& count_guard) {
    std::unique_lock lock(mutex_);
    while (has_queued_task_) {
      Task task = std::move(tasks_[head_index_++]);
      compact_task_queue();
      run_task(task, lock);
    }
    count_guard.reset();  // decrement under mutex_, so that the next add_task() submits a new runner
  }

  void compact_task_queue() {
    if (2 * head_index_ >= tasks_.size()) {
      tasks_.erase(tasks_.begin(), tasks_.begin() + static_cast<std::ptrdiff_t>(std::exchange(head_index_, 0)));
    }
    has_queued_task_ = !tasks_.empty();
  }

  void run_task(Task& task, std::unique_lock<std::mutex>& lock) {
    lock.unlock();
    ++nesting_depth;
    try {
      task();
    } catch (...) {
      lock.lock();
      const bool is_first_error = !error_;
      if (is_first_error) error_ = std::current_exception();
      lock.unlock();
      if (!is_first_error) report_error(std::current_exception());
    }
    --nesting_depth;
    task.reset();
    lock.lock();
    if (--unfinished_count_ == 0) state_changed_.notify_all();
  }

  void wait_for_state_change(std::unique_lock<std::mutex>& lock) {
    const auto can_resume = [this] { return has_queued_task_ || unfinished_count_ == 0; };
    lock.unlock();
    if (!detail::spin_until(Clock::now() + detail::max_spin_duration, can_resume)) {
      const detail::Core::BlockedWorkerScope blocked_scope(
          &core_, [&] { return can_resume() ? detail::WaitReason::none : detail::WaitReason::running_task; });
      std::unique_lock wait_lock(mutex_);
      state_changed_.wait(wait_lock, can_resume);
    }
    lock.lock();
  }

  static inline thread_local int nesting_depth = 0;  ///< the number of tasks, of any group, on this thread's call stack

  detail::Core& core_;
  std::mutex mutex_;
  std::condition_variable state_changed_;
  std::vector<Task> tasks_;
  std::size_t head_index_ = 0;  ///< index in `tasks_` of the oldest queued task
  std::exception_ptr error_;
  std::atomic<std::size_t> runner_count_ = 0;
  // Written under mutex_, and read without it by a spinning waiter and by the pool's deadlock detector.
  std::atomic<std::size_t> unfinished_count_ = 0;
  std::atomic<bool> has_queued_task_ = false;
};

TaskGroup::TaskGroup(ThreadPool& pool) : state_(std::make_shared<State>(*pool.core_)) {}

TaskGroup::~TaskGroup() {
  if (const auto error = state_->wait()) state_->report_error(error);
}

void TaskGroup::run(Task task) { state_->add_task(std::move(task)); }

void TaskGroup::wait() {
  if (const auto error = state_->wait()) std::rethrow_exception(error);
}

}  // namespace pool
