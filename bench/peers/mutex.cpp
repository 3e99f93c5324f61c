#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "pool/scenarios.hpp"

namespace bench {
namespace {

/// The conventional baseline: one queue, one mutex, one condition variable.
class MutexPool {
 public:
  explicit MutexPool(int worker_count) {
    for (int i = 0; i < worker_count; ++i) threads_.emplace_back([this] { run_worker_loop(); });
  }
  MutexPool(const MutexPool&) = delete;
  MutexPool& operator=(const MutexPool&) = delete;
  ~MutexPool() {
    {
      const std::lock_guard lock(mutex_);
      is_shutting_down_ = true;
    }
    condition_.notify_all();
  }

  template <class F>
  void execute(F&& task) {
    {
      const std::lock_guard lock(mutex_);
      tasks_.emplace_back(std::forward<F>(task));
    }
    condition_.notify_one();
  }

 private:
  void run_worker_loop() {
    for (;;) {
      std::unique_lock lock(mutex_);
      condition_.wait(lock, [&] { return is_shutting_down_ || !tasks_.empty(); });
      if (tasks_.empty()) return;
      const auto task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
    }
  }

  std::mutex mutex_;
  std::condition_variable condition_;
  std::deque<std::function<void()>> tasks_;
  bool is_shutting_down_ = false;
  std::vector<std::jthread> threads_;
};

[[maybe_unused]] const bool registered = register_all_scenarios<MutexPool>("mutex");

}  // namespace
}  // namespace bench
