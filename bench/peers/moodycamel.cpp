#include <blockingconcurrentqueue.h>

#include <functional>

#include "pool/scenarios.hpp"

namespace bench {
namespace {

/// Workers on moodycamel's blocking queue, each with a consumer token. An empty task stops one worker.
class MoodycamelAdapter {
 public:
  explicit MoodycamelAdapter(int worker_count) {
    for (int i = 0; i < worker_count; ++i) threads_.emplace_back([this] { run_worker_loop(); });
  }
  MoodycamelAdapter(const MoodycamelAdapter&) = delete;
  MoodycamelAdapter& operator=(const MoodycamelAdapter&) = delete;
  ~MoodycamelAdapter() {
    for (std::size_t i = 0; i < threads_.size(); ++i) queue_.enqueue({});
  }

  template <class F>
  void execute(F&& task) {
    queue_.enqueue(std::forward<F>(task));
  }

 private:
  void run_worker_loop() {
    moodycamel::ConsumerToken token(queue_);
    for (std::function<void()> task; queue_.wait_dequeue(token, task), task;) task();
  }

  moodycamel::BlockingConcurrentQueue<std::function<void()>> queue_;
  std::vector<std::jthread> threads_;
};

[[maybe_unused]] const bool registered = register_all_scenarios<MoodycamelAdapter>("moodycamel");

}  // namespace
}  // namespace bench
