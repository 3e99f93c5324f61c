#include <folly/executors/CPUThreadPoolExecutor.h>
#include <folly/synchronization/Baton.h>

#include "pool/scenarios.hpp"

namespace bench {
namespace {

/// All threads start at once. A result comes back through a Baton, which spins first and is faster than folly's Future.
class FollyAdapter {
 public:
  explicit FollyAdapter(int worker_count)
      : executor_(std::pair<std::size_t, std::size_t>(worker_count, worker_count)) {}

  template <class F>
  void execute(F&& task) {
    executor_.add(std::forward<F>(task));
  }
  template <class F>
  auto submit_and_get(F&& task) {
    folly::Baton<> completion;
    decltype(task()) result{};
    executor_.add([&] {
      result = task();
      completion.post();
    });
    completion.wait();
    return result;
  }

 private:
  folly::CPUThreadPoolExecutor executor_;
};

[[maybe_unused]] const bool registered = register_all_scenarios<FollyAdapter>("folly");

}  // namespace
}  // namespace bench
