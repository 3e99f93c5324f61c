#include <taskflow/taskflow.hpp>

#include "pool/scenarios.hpp"

namespace bench {
namespace {

class TaskflowAdapter {
 public:
  explicit TaskflowAdapter(int worker_count) : executor_(worker_count) {}

  template <class F>
  void execute(F&& task) {
    executor_.silent_async(std::forward<F>(task));
  }
  template <class F>
  auto submit_and_get(F&& task) {
    return executor_.async(std::forward<F>(task)).get();
  }

 private:
  tf::Executor executor_;
};

[[maybe_unused]] const bool registered = register_all_scenarios<TaskflowAdapter>("taskflow");

}  // namespace
}  // namespace bench
