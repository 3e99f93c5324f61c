// Deadlock detection for workers that block, inside a task, on other tasks of the same pool.

#include <algorithm>

#include "core.hpp"

namespace pool::detail {
namespace {

/// The last worker to block usually detects the deadlock itself. Periodic rechecks cover the other cases: the last
/// unblocked worker retires, or it blocks on a running task.
constexpr std::chrono::milliseconds recheck_interval{50};

}  // namespace

Core::BlockedWorkerScope::BlockedWorkerScope(const Core* pool, std::function<WaitReason()> get_wait_reason)
    : core_(get_current_pool() == pool ? get_current_pool() : nullptr), get_wait_reason_(std::move(get_wait_reason)) {
  if (core_ == nullptr) return;
  const std::lock_guard lock(core_->mutex_);
  entry_ = core_->blocked_workers_.insert(core_->blocked_workers_.end(), this);
}

Core::BlockedWorkerScope::~BlockedWorkerScope() {
  if (core_ == nullptr) return;
  const std::lock_guard lock(core_->mutex_);
  core_->blocked_workers_.erase(entry_);
}

Clock::time_point Core::BlockedWorkerScope::check_deadlock() const {
  if (core_ == nullptr) return no_deadline;
  // A blocked worker must lock mutex_ to unregister and resume, so while all workers are blocked, the state that is
  // read below cannot change.
  const std::lock_guard lock(core_->mutex_);
  const auto thread_count = core_->thread_count_.load();
  const auto is_blocked = [](const BlockedWorkerScope* blocked_scope) {
    return blocked_scope->get_wait_reason_() != WaitReason::none;
  };
  const bool is_deadlocked = core_->blocked_workers_.size() >= thread_count &&
                             get_wait_reason_() == WaitReason::queued_task &&
                             std::all_of(core_->blocked_workers_.begin(), core_->blocked_workers_.end(), is_blocked);
  if (is_deadlocked) {
    const auto make_deadlock_error = [&](const std::string& cause) {
      return Deadlock(core_->get_name() + ": deadlock: all " + std::to_string(thread_count) +
                      " workers are blocked on queued tasks, and " + cause +
                      "; use pool::TaskGroup, or a separate pool for the inner tasks");
    };
    if (thread_count >= core_->max_size_.load()) throw make_deadlock_error("the pool is at its maximum size");
    try {
      Task empty_task;
      core_->start_worker_locked(empty_task);
    } catch (const std::exception& error) {
      throw make_deadlock_error(std::string("thread creation failed: ") + error.what());
    }
  }
  return compute_deadline(recheck_interval);
}

}  // namespace pool::detail
