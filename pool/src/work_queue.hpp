#pragma once

#include <cstddef>

#include "pool/options.hpp"
#include "priority_queue.hpp"
#include "ticket_queue.hpp"

namespace pool::detail {

/// The implementation of a pool::Queue. A branch selects the kind, because a virtual call would prevent inlining of
/// TicketQueue's short fast path. A synchronous queue is stored as an unbounded one: Core enqueues a task only when a
/// worker is available for it.
class WorkQueue {
 public:
  explicit WorkQueue(Queue queue) noexcept
      : is_priority_queue_(queue.kind == Queue::Kind::priority),
        fifo_queue_(queue.kind == Queue::Kind::synchronous ? Queue::no_bound : queue.capacity),
        priority_queue_(queue.capacity) {}

  template <class OnClaimed>
  PushResult push(Task& task, Priority priority, OnClaimed&& on_claimed) {
    return is_priority_queue_ ? priority_queue_.push(task, priority.value, on_claimed)
                              : fifo_queue_.push(task, on_claimed);
  }
  bool pop(Task& task) { return is_priority_queue_ ? priority_queue_.pop(task) : fifo_queue_.pop(task); }
  /// Pops the task that discard-oldest evicts for a new task of `priority`. Returns false if there is none.
  bool evict_task(Task& task, Priority priority) {
    return is_priority_queue_ ? priority_queue_.pop_lowest_priority(task, priority.value) : fifo_queue_.pop(task);
  }

  std::size_t size() const noexcept { return is_priority_queue_ ? priority_queue_.size() : fifo_queue_.size(); }
  bool empty() const noexcept { return size() == 0; }

  void open() { is_priority_queue_ ? priority_queue_.open() : fifo_queue_.open(); }
  void close() { is_priority_queue_ ? priority_queue_.close() : fifo_queue_.close(); }
  bool close_if_empty() { return is_priority_queue_ ? priority_queue_.close_if_empty() : fifo_queue_.close_if_empty(); }

  bool has_excess_segments() const noexcept { return fifo_queue_.has_excess_segments(); }
  void free_excess_segments() { fifo_queue_.free_excess_segments(); }

 private:
  const bool is_priority_queue_;
  TicketQueue fifo_queue_;
  PriorityQueue priority_queue_;
};

}  // namespace pool::detail
