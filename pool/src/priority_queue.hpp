#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <list>
#include <map>
#include <mutex>

#include "pool/task.hpp"
#include "push_result.hpp"
#include "spin.hpp"

namespace pool::detail {

/// Orders tasks by priority, and FIFO within one priority. It implements TicketQueue's contract with a mutex.
class PriorityQueue {
 public:
  explicit PriorityQueue(std::size_t capacity) noexcept : capacity_(capacity) {}

  template <class OnClaimed>
  PushResult push(Task& task, int priority, OnClaimed&& on_claimed) {
    const std::lock_guard lock(mutex_);
    if (closed_) return PushResult::closed;
    if (size_.load(std::memory_order_relaxed) >= capacity_) return PushResult::full;
    insert_task(task, priority);
    on_claimed();
    return PushResult::done;
  }

  bool pop(Task& task);
  /// Pops the oldest task of the lowest priority. Returns false if no queued task has a priority of at most `priority`.
  bool pop_lowest_priority(Task& task, int priority);

  std::size_t size() const noexcept { return size_.load(); }

  void open();
  void close();
  bool close_if_empty();

 private:
  using Levels = std::map<int, std::list<Task>, std::greater<>>;

  void insert_task(Task& task, int priority);
  void pop_from_level(Levels::iterator level, Task& task);

  const std::size_t capacity_;
  AdaptiveMutex mutex_;
  Levels levels_;  ///< every list is non-empty
  bool closed_ = true;
  std::atomic<std::size_t> size_{0};
};

}  // namespace pool::detail
