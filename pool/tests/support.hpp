#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <fstream>
#include <future>
#include <latch>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "pool/thread_pool.hpp"

namespace pool::test {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Blocks tasks on their workers until it is released or destroyed. Declare it after the pool, so that it is destroyed
/// before the pool joins its workers.
class TaskLatch {
 public:
  TaskLatch() = default;
  TaskLatch(const TaskLatch&) = delete;
  TaskLatch& operator=(const TaskLatch&) = delete;
  ~TaskLatch() { release(); }

  auto make_blocking_task() const {
    return [released = released_] { released.wait(); };
  }
  void release() {
    if (!std::exchange(is_released_, true)) promise_.set_value();
  }
  /// Returns when `worker_count` additional workers are blocked on this latch.
  void block_workers(ThreadPool& workers, int worker_count = 1) const {
    for (int i = 0; i < worker_count; ++i) {
      const auto started = std::make_shared<std::promise<void>>();
      workers.execute([started, blocking_task = make_blocking_task()] {
        started->set_value();
        blocking_task();
      });
      started->get_future().wait();
    }
  }

 private:
  std::promise<void> promise_;
  std::shared_future<void> released_ = promise_.get_future().share();
  bool is_released_ = false;
};

/// Polls `condition`, for state changes that the pool does not signal. The 60 s timeout expires only in a failing test.
template <class Condition>
[[nodiscard]] bool wait_until(Condition condition) {
  const auto deadline = Clock::now() + 60s;
  while (!condition()) {
    if (Clock::now() > deadline) return false;
    std::this_thread::sleep_for(100us);
  }
  return true;
}

/// Whether the kernel reports `thread_id` in state S (interruptible sleep). A preempted thread is in state R.
inline bool is_thread_sleeping(pid_t thread_id) {
  std::ifstream stat_file("/proc/self/task/" + std::to_string(thread_id) + "/stat");
  std::string line;
  std::getline(stat_file, line);
  const auto name_end = line.rfind(')');  // the format is "ID (NAME) STATE ..."
  return name_end != std::string::npos && line.compare(name_end, 3, ") S") == 0;
}

/// Calls `submit_tasks` on a new thread, and returns its future when that thread has blocked inside the call. Fails the
/// test if the call returns or throws instead. The pool has no hook at the point where a submitter blocks, so this
/// reads the thread state. All workers must be blocked on a TaskLatch, so that the thread cannot sleep on a mutex.
template <class Callable>
[[nodiscard]] std::future<void> start_blocked_submitter(Callable submit_tasks) {
  const auto thread_id = std::make_shared<std::atomic<pid_t>>(0);
  auto submitter = std::async(std::launch::async, [thread_id, submit_tasks] {
    *thread_id = gettid();
    submit_tasks();
  });
  const auto has_returned = [&] { return submitter.wait_for(0s) == std::future_status::ready; };
  EXPECT_TRUE(wait_until([&] { return has_returned() || (*thread_id != 0 && is_thread_sleeping(*thread_id)); }));
  EXPECT_FALSE(has_returned()) << "submit_tasks returned without blocking";
  return submitter;
}

/// A thread-safe, append-only sequence of values.
template <class T>
class EventLog {
 public:
  void append(T value) {
    const std::lock_guard lock(mutex_);
    values_.push_back(std::move(value));
  }
  auto make_append_task(T value) {
    return [this, value] { append(value); };
  }
  std::vector<T> get_values() const {
    const std::lock_guard lock(mutex_);
    return values_;
  }

 private:
  mutable std::mutex mutex_;
  std::vector<T> values_;
};

inline ErrorHandler make_logging_handler(EventLog<std::string>& log) {
  return [&log](const std::exception_ptr& error) {
    try {
      std::rethrow_exception(error);
    } catch (const std::exception& exception) {
      log.append(exception.what());
    }
  };
}

inline void drain_pool(ThreadPool& workers) {
  workers.shutdown();
  workers.await_termination();
}

}  // namespace pool::test
