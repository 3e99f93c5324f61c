// Baselines without a pool: statically partitioned work, which has no dispatch overhead, and one thread per task.
#include "pool/scenarios.hpp"

namespace bench {
namespace {

template <class Work>
void run_partitioned_tasks(benchmark::State& state, int thread_count, int tasks_per_thread, Work work) {
  while (state.KeepRunningBatch(std::int64_t{thread_count} * tasks_per_thread)) {
    std::vector<std::jthread> threads(thread_count);
    for (auto& thread : threads) {
      thread = std::jthread([&] {
        for (int i = 0; i < tasks_per_thread; ++i) work();
      });
    }
  }
}

void run_thread_per_task(benchmark::State& state) {
  while (state.KeepRunningBatch(64)) {
    std::array<std::jthread, 64> threads;
    for (auto& thread : threads) thread = std::jthread([] {});
  }
}

[[maybe_unused]] const bool registered = [] {
  register_scenario("microsecond", "bare",
                    [](auto& state) { run_partitioned_tasks(state, 2, 25'000, compute_one_microsecond); });
  register_scenario("sleeping", "bare", [](auto& state) {
    run_partitioned_tasks(state, sleeping_thread_count, 300, sleep_one_millisecond);
  });
  register_scenario("empty_1x2", "thread_per_task", run_thread_per_task);
  return true;
}();

}  // namespace
}  // namespace bench
