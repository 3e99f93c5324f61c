#include "priority_queue.hpp"

#include <iterator>

namespace pool::detail {

void PriorityQueue::insert_task(Task& task, int priority) {
  // Both allocations precede the move, so std::bad_alloc leaves `task` and the queue unchanged.
  std::list<Task> entry(1);
  auto& level = levels_[priority];
  entry.front() = std::move(task);
  level.splice(level.end(), entry);
  ++size_;
}

void PriorityQueue::pop_from_level(Levels::iterator level, Task& task) {
  task = std::move(level->second.front());
  level->second.pop_front();
  if (level->second.empty()) levels_.erase(level);
  --size_;
}

bool PriorityQueue::pop(Task& task) {
  if (size() == 0) return false;
  const std::lock_guard lock(mutex_);
  if (levels_.empty()) return false;
  pop_from_level(levels_.begin(), task);
  return true;
}

bool PriorityQueue::pop_lowest_priority(Task& task, int priority) {
  const std::lock_guard lock(mutex_);
  if (levels_.empty() || levels_.rbegin()->first > priority) return false;
  pop_from_level(std::prev(levels_.end()), task);
  return true;
}

void PriorityQueue::open() {
  const std::lock_guard lock(mutex_);
  closed_ = false;
}

void PriorityQueue::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
}

bool PriorityQueue::close_if_empty() {
  const std::lock_guard lock(mutex_);
  if (levels_.empty()) closed_ = true;
  return levels_.empty();
}

}  // namespace pool::detail
