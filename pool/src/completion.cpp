#include "pool/completion.hpp"

#include "core.hpp"
#include "futex.hpp"

namespace pool::detail {
namespace {

/// Whether this thread's previous wait for a result was short enough that spinning would have been cheaper than
/// blocking.
thread_local bool last_wait_was_short = true;

}  // namespace

Completion::~Completion() {
  if (error_) error_sink_->report_error(error_);
}

bool Completion::try_transition_from_queued(Phase next_phase) noexcept {
  auto state_word = state_word_.load(std::memory_order_relaxed);
  do {
    if ((state_word & ~waiter_bit) != queued) return false;
  } while (!state_word_.compare_exchange_weak(state_word, next_phase | (state_word & waiter_bit),
                                              std::memory_order_acq_rel));
  if (next_phase != running && (state_word & waiter_bit) != 0) futex_wake(&state_word_);
  return true;
}

void Completion::run_task() {
  if (!try_transition_from_queued(running)) {
    if (get_phase() == dropped) invoke_task(false);  // the caller of shutdown_now() is running the returned task
    return;
  }
  try {
    invoke_task(true);
  } catch (...) {
    error_sink_ = ErrorSink::get_current();
    error_ = std::current_exception();
  }
  destroy_callable();  // releases the captures before Future::get() can return
  if ((state_word_.exchange(done, std::memory_order_acq_rel) & waiter_bit) != 0) futex_wake(&state_word_);
}

void Completion::release_task_reference() noexcept {
  mark_dropped();
  if (get_phase() == dropped) destroy_callable();
  release_reference();
}

bool Completion::cancel() {
  if (try_transition_from_queued(cancelled)) {
    destroy_callable();
    return true;
  }
  request_stop();
  return false;
}

bool Completion::spin_until_ready() const {
  static const bool has_multiple_cpus = available_cpus() > 1;
  return is_ready() || (has_multiple_cpus && last_wait_was_short &&
                        spin_until(Clock::now() + max_spin_duration, [&] { return is_ready(); }));
}

bool Completion::sleep_until(Clock::time_point deadline) {
  for (;;) {
    const auto state_word = state_word_.fetch_or(waiter_bit, std::memory_order_acq_rel) | waiter_bit;
    if (is_ready() || !futex_wait(state_word_, state_word, deadline)) return is_ready();
  }
}

void Completion::wait() {
  if (spin_until_ready()) return;
  const auto start_time = Clock::now();
  const Core::BlockedWorkerScope blocked_scope(pool_, [this] {
    if (is_ready()) return WaitReason::none;
    // Only a worker of `pool_` registers this callback, so the pool is alive when it is called.
    return get_phase() == queued && pool_->get_queue_size() > 0 ? WaitReason::queued_task : WaitReason::running_task;
  });
  while (!sleep_until(blocked_scope.check_deadlock())) {
  }
  last_wait_was_short = Clock::now() - start_time < 2 * max_spin_duration;
}

bool Completion::wait_until(Clock::time_point deadline) {
  if (deadline == no_deadline) wait();
  return is_ready() || (deadline > Clock::now() && sleep_until(deadline));
}

void Completion::throw_if_failed() {
  if (get_phase() == cancelled) throw Cancelled("the task was cancelled before it started");
  if (get_phase() == dropped) throw Dropped("the task was dropped: its pool was saturated or shut down");
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

}  // namespace pool::detail
