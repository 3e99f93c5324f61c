#pragma once

#include <algorithm>
#include <atomic>
#include <concepts>
#include <memory>

#include "pool/thread_pool.hpp"

namespace pool {

/// A fork-join group of tasks. The waiting thread runs the tasks that no worker has started, so groups can nest to any
/// depth on a pool of any size. The group stores its own tasks, so neither a rejection policy nor a shutdown discards
/// them.
///
///     pool::TaskGroup group(workers);
///     group.run([&] { sort(left); });
///     group.run([&] { sort(right); });
///     group.wait();
class TaskGroup {
 public:
  explicit TaskGroup(ThreadPool& pool);
  TaskGroup(const TaskGroup&) = delete;
  TaskGroup& operator=(const TaskGroup&) = delete;
  /// Blocks until every task has finished. An exception that `wait` did not rethrow is passed to the pool's error
  /// handler.
  ~TaskGroup();

  /// Thread-safe, and the group's own tasks may call it.
  void run(Task task);
  /// Blocks until every task has finished. Rethrows the first exception; later ones are passed to the error handler.
  /// The group's own tasks must not call it.
  void wait();

 private:
  class State;
  std::shared_ptr<State> state_;
};

/// Calls `body(i)` for each `i` in [`first`, `last`), on the workers and the calling thread. If `body` throws, no
/// further chunk starts and the exception is rethrown to the caller.
template <std::integral Index, std::invocable<Index> Body>
void parallel_for(ThreadPool& pool, std::type_identity_t<Index> first, Index last, Body&& body) {
  if (first >= last) return;
  const auto index_count = static_cast<std::size_t>(last) - static_cast<std::size_t>(first);
  const auto thread_count = std::min(index_count, std::max<std::size_t>(pool.core_size(), available_cpus()));
  std::atomic<std::size_t> next_offset = 0;
  const auto run_chunks = [&] {
    try {
      for (auto offset = next_offset.load(); offset < index_count;) {
        // Guided scheduling: the chunk size decreases with the remaining count, which limits load imbalance when
        // iteration costs vary.
        const auto chunk_end = offset + std::max<std::size_t>(1, (index_count - offset) / (4 * thread_count));
        if (!next_offset.compare_exchange_weak(offset, chunk_end)) continue;
        for (; offset < chunk_end; ++offset) body(static_cast<Index>(static_cast<std::size_t>(first) + offset));
      }
    } catch (...) {
      next_offset = index_count;
      throw;
    }
  };
  TaskGroup group(pool);
  for (std::size_t i = 0; i < thread_count; ++i) group.run(std::cref(run_chunks));
  group.wait();
}

}  // namespace pool
