// The benchmark scenarios. `Pool` is an adapter with a constructor that takes the worker count, and `execute`. It may
// also define `submit_and_get`, for its native way to return a result, and `spawn_task`, for submission from a worker.
#pragma once

#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <future>
#include <string>
#include <vector>

#include "pool/utilities.hpp"

namespace bench {

template <class Pool, class Work>
void run_task_batches(benchmark::State& state, int producer_count, int worker_count, int batch_size, Work work) {
  Pool pool(worker_count);
  const auto submit_tasks = [&] {
    for (int i = 0; i < batch_size / producer_count; ++i) {
      pool.execute([work] {
        work();
        CompletionCounter::record_completion();
      });
    }
  };
  while (state.KeepRunningBatch(batch_size)) {
    const CompletionCounter completions;
    std::vector<std::jthread> producer_threads(producer_count - 1);
    for (auto& thread : producer_threads) thread = std::jthread(submit_tasks);
    submit_tasks();
    producer_threads.clear();
    completions.wait_for_tasks(batch_size);
  }
}

template <class Pool>
void run_empty_tasks(benchmark::State& state, int producer_count, int worker_count, int batch_size = 200'000) {
  run_task_batches<Pool>(state, producer_count, worker_count, batch_size, [] {});
}

template <class Pool>
void spawn_subtree(Pool& pool, int depth) {
  for (int child = 0; child < 2 && depth > 0; ++child) {
    const auto task = [&pool, depth] { spawn_subtree(pool, depth - 1); };
    if constexpr (requires { pool.spawn_task(task); }) {
      pool.spawn_task(task);
    } else {
      pool.execute(task);
    }
  }
  CompletionCounter::record_completion();
}

template <class Pool>
void run_spawned_tasks(benchmark::State& state) {
  constexpr int depth = 17;
  constexpr int task_count = (2 << depth) - 1;
  Pool pool(2);
  while (state.KeepRunningBatch(task_count)) {
    const CompletionCounter completions;
    pool.execute([&] { spawn_subtree(pool, depth); });
    completions.wait_for_tasks(task_count);
  }
}

template <class Pool>
void measure_round_trip(benchmark::State& state) {
  Pool pool(2);
  DurationSamples latencies;
  for ([[maybe_unused]] const auto iteration : state) {
    const auto start = Clock::now();
    if constexpr (requires { pool.submit_and_get([] { return 1; }); }) {
      benchmark::DoNotOptimize(pool.submit_and_get([] { return 1; }));
    } else {
      const auto promise = std::make_shared<std::promise<int>>();
      auto future = promise->get_future();
      pool.execute([promise] { promise->set_value(1); });
      benchmark::DoNotOptimize(future.get());
    }
    latencies.add_sample(Clock::now() - start);
  }
  state.counters["p50"] = latencies.compute_quantile(0.5);
}

/// Submits one task per millisecond. Reports the start latency, and the CPU time per task of submitter and pool.
template <class Pool>
void measure_wakeup_latency(benchmark::State& state, bool has_background_load) {
  Pool pool(2);
  const BackgroundLoad background_load(has_background_load ? 2 : 0);
  DurationSamples start_latencies;
  const auto read_pool_cpu_seconds = [&] {
    return read_cpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - background_load.get_cpu_seconds();
  };
  const auto initial_cpu_seconds = read_pool_cpu_seconds();
  const CompletionCounter completions;
  for ([[maybe_unused]] const auto iteration : state) {
    pool.execute([&start_latencies, submit_time = Clock::now()] {
      start_latencies.add_sample(Clock::now() - submit_time);
      CompletionCounter::record_completion();
    });
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  completions.wait_for_tasks(state.iterations());
  state.counters["cpu_per_task"] =
      (read_pool_cpu_seconds() - initial_cpu_seconds) / static_cast<double>(state.iterations());
  state.counters["p50"] = start_latencies.compute_quantile(0.5);
}

template <class Function>
benchmark::internal::Benchmark* register_scenario(const std::string& scenario, const std::string& pool_name,
                                                  Function function) {
  return benchmark::RegisterBenchmark((scenario + "/" + pool_name).c_str(), function)->UseRealTime();
}

template <class Pool>
bool register_empty_task_scenarios(const std::string& name) {
  register_scenario("empty_1x2", name, [](auto& state) { run_empty_tasks<Pool>(state, 1, 2); });
  register_scenario("empty_4x2", name, [](auto& state) { run_empty_tasks<Pool>(state, 4, 2); });
  register_scenario("empty_1x64", name, [](auto& state) { run_empty_tasks<Pool>(state, 1, 64); });
  return true;
}

template <class Pool>
bool register_all_scenarios(const std::string& name) {
  register_scenario("spawned", name, run_spawned_tasks<Pool>);
  register_scenario("submit_get", name, measure_round_trip<Pool>);
  register_scenario("microsecond", name, [](auto& state) {
    run_task_batches<Pool>(state, 1, 2, 50'000, [] { compute_one_microsecond(); });
  });
  register_scenario("sleeping", name, [](auto& state) {
    run_task_batches<Pool>(state, 1, sleeping_thread_count, sleeping_thread_count * 100,
                           [] { sleep_one_millisecond(); });
  });
  register_scenario("trickle_idle", name, [](auto& state) {
    measure_wakeup_latency<Pool>(state, false);
  })->Iterations(300);
  register_scenario("trickle_busy", name, [](auto& state) {
    measure_wakeup_latency<Pool>(state, true);
  })->Iterations(300);
  return register_empty_task_scenarios<Pool>(name);
}

}  // namespace bench
