#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include "pool/scenarios.hpp"

namespace bench {
namespace {

/// An arena with no slot reserved for the submitter. Workers spawn onto their own deques, which is TBB's fast path.
class TbbAdapter {
 public:
  explicit TbbAdapter(int worker_count)
      : parallelism_limit_(tbb::global_control::max_allowed_parallelism, worker_count + 1), arena_(worker_count, 0) {}
  TbbAdapter(const TbbAdapter&) = delete;
  TbbAdapter& operator=(const TbbAdapter&) = delete;
  ~TbbAdapter() {
    arena_.execute([this] { group_.wait(); });
  }

  template <class F>
  void execute(F&& task) {
    arena_.enqueue(std::forward<F>(task));
  }
  template <class F>
  void spawn_task(F&& task) {
    group_.run(std::forward<F>(task));
  }

 private:
  tbb::global_control parallelism_limit_;
  tbb::task_arena arena_;
  tbb::task_group group_;
};

[[maybe_unused]] const bool registered = register_all_scenarios<TbbAdapter>("tbb");

}  // namespace
}  // namespace bench
