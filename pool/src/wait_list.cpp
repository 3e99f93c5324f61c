#include "wait_list.hpp"

#include "futex.hpp"

namespace pool::detail {

WaitList::Waiter::Waiter(WaitList& list) : list_(list) {
  const std::lock_guard lock(list.mutex_);
  older_ = list.newest_;
  (older_ != nullptr ? older_->newer_ : list.oldest_) = this;
  list.newest_ = this;
  ++list.size_;
}

bool WaitList::Waiter::sleep_until(Clock::time_point deadline) {
  while (!is_woken()) {
    if (!futex_wait(state_, waiting, deadline)) return is_woken();
  }
  return true;
}

bool WaitList::Waiter::unregister() {
  if (!is_woken()) {
    const std::lock_guard lock(list_.mutex_);
    if (!is_woken()) list_.remove_waiter(*this, released);
  }
  return state_.load(std::memory_order_relaxed) == selected;
}

void WaitList::remove_waiter(Waiter& waiter, Waiter::State state) noexcept {
  (waiter.older_ != nullptr ? waiter.older_->newer_ : oldest_) = waiter.newer_;
  (waiter.newer_ != nullptr ? waiter.newer_->older_ : newest_) = waiter.older_;
  --size_;
  // This must be the last access to `waiter`: its thread may destroy it as soon as it sees this store.
  waiter.state_.store(state, std::memory_order_release);
}

bool WaitList::wake_one() {
  std::unique_lock lock(mutex_);
  Waiter* waiter = order_ == Order::newest_first ? newest_ : oldest_;
  if (waiter == nullptr) return false;
  const auto* word = &waiter->state_;
  remove_waiter(*waiter, Waiter::selected);
  lock.unlock();
  futex_wake(word);
  return true;
}

void WaitList::wake_all() {
  const std::lock_guard lock(mutex_);
  while (oldest_ != nullptr) {
    const auto* word = &oldest_->state_;
    remove_waiter(*oldest_, Waiter::released);
    futex_wake(word);
  }
}

}  // namespace pool::detail
