#include "pool/scenarios.hpp"
#include "pool/scheduled_pool.hpp"
#include "pool/thread_pool.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

/// A full queue blocks the submitter. Under caller-runs, a task that overflowed would not go through the pool.
template <pool::Queue queue>
class ThreadPoolAdapter {
 public:
  explicit ThreadPoolAdapter(int worker_count)
      : pool_({.core = worker_count, .queue = queue, .rejection = pool::Rejection::block, .prestart = true}) {}

  template <class F>
  void execute(F&& task) {
    if constexpr (queue.kind == pool::Queue::Kind::priority) {
      pool_.execute(std::forward<F>(task), pool::Priority{static_cast<int>(submitted_count_++ % 8)});
    } else {
      pool_.execute(std::forward<F>(task));
    }
  }
  template <class F>
  auto submit_and_get(F&& task) {
    return pool_.submit(std::forward<F>(task)).get();
  }

 private:
  pool::ThreadPool pool_;
  unsigned submitted_count_ = 0;
};

class ScheduledPoolAdapter {
 public:
  explicit ScheduledPoolAdapter(int worker_count) : scheduler_({.core = worker_count}) {}
  template <class F>
  void execute(F&& task) {
    scheduler_.after(1ms, std::forward<F>(task));
  }

 private:
  pool::ScheduledPool scheduler_;
};

void schedule_and_cancel_task(benchmark::State& state) {
  pool::ScheduledPool scheduler;
  for (int i = 0; i < 1000; ++i) scheduler.after(30min, [] {});
  for ([[maybe_unused]] const auto iteration : state) scheduler.after(1h, [] {}).cancel();
}

void measure_timer_lateness(benchmark::State& state) {
  pool::ScheduledPool scheduler;
  DurationSamples lateness;
  for ([[maybe_unused]] const auto iteration : state) {
    const auto deadline = Clock::now() + 1ms;
    lateness.add_sample(scheduler.after(1ms, Clock::now).get() - deadline);
  }
  state.counters["p50"] = lateness.compute_quantile(0.5);
}

[[maybe_unused]] const bool registered = [] {
  register_all_scenarios<ThreadPoolAdapter<pool::Queue::unbounded()>>("pooltune");
  register_empty_task_scenarios<ThreadPoolAdapter<pool::Queue{}>>("pooltune_bounded");
  register_scenario("priority", "pooltune",
                    [](auto& state) { run_empty_tasks<ThreadPoolAdapter<pool::Queue::priority()>>(state, 1, 2); });
  register_scenario("synchronous", "pooltune", [](auto& state) {
    run_empty_tasks<ThreadPoolAdapter<pool::Queue::synchronous()>>(state, 1, 2, 20'000);
  });
  register_scenario("scheduled", "pooltune", [](auto& state) { run_empty_tasks<ScheduledPoolAdapter>(state, 1, 2); });
  register_scenario("schedule_cancel", "pooltune", schedule_and_cancel_task);
  register_scenario("schedule_lateness", "pooltune", measure_timer_lateness)->Iterations(300);
  return true;
}();

}  // namespace
}  // namespace bench
