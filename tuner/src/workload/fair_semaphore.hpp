#pragma once

#include <semaphore.h>

#include <deque>
#include <mutex>

namespace pooltune::workload {

/// A counting semaphore that grants permits in FIFO order, like a fair connection pool. With an unfair one, a releasing
/// thread reacquires the permit at once, and the waiters starve without appearing in the latencies.
class FairSemaphore {
 public:
  explicit FairSemaphore(int count) : free_count_(count) {}

  void lock() {
    std::unique_lock guard(mutex_);
    if (free_count_ > 0) {
      --free_count_;
      return;
    }
    sem_t wakeup;
    sem_init(&wakeup, 0, 0);
    waiters_.push_back(&wakeup);
    guard.unlock();
    while (sem_wait(&wakeup) != 0) {
    }
    sem_destroy(&wakeup);
  }

  void unlock() {
    std::unique_lock guard(mutex_);
    if (waiters_.empty()) {
      ++free_count_;
      return;
    }
    sem_t* waiter = waiters_.front();
    waiters_.pop_front();
    guard.unlock();
    sem_post(waiter);
  }

 private:
  std::mutex mutex_;
  int free_count_;
  std::deque<sem_t*> waiters_;
};

}  // namespace pooltune::workload
