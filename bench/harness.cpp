// The cost of measuring.
#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <mutex>
#include <thread>

#include "model/configuration.hpp"
#include "pooltune/recommend.hpp"
#include "system/topology.hpp"
#include "target/pool_target.hpp"
#include "workload/fair_semaphore.hpp"

namespace pooltune {
namespace {

/// The time for each empty task of a one-thread trial, the pool's own cost included.
void measure_harness(benchmark::State& state) {
  const workload::Workload empty{"empty", [](const workload::ThreadContext&) { return [] {}; }};
  target::PoolTarget target(empty, system::detect_topology());
  const load::TrialOptions options{.duration = std::chrono::milliseconds(state.range(0))};
  for ([[maybe_unused]] const auto iteration : state) {
    const auto trial = target.measure_configuration(model::make_fixed_configuration(1), options);
    state.SetIterationTime(1 / trial->throughput.value());
    state.counters["tasks"] = static_cast<double>(trial->counts.completed);
    state.counters["resident_bytes"] = static_cast<double>(trial->peak.memory_bytes.value());
  }
}
BENCHMARK(measure_harness)->Name("harness")->ArgName("window_ms")->Arg(200)->Arg(2000)->UseManualTime()->Iterations(1);

/// A whole search through the C++ API, for a task that holds one of so many connections for 5 ms.
void measure_api(benchmark::State& state) {
  workload::FairSemaphore connections(static_cast<int>(state.range(0)));
  for ([[maybe_unused]] const auto iteration : state) {
    const auto recommendation = recommend([&] {
      const std::lock_guard held(connections);
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    });
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    state.counters["size"] = recommendation.size;
    state.counters["peak_kibibytes"] = static_cast<double>(usage.ru_maxrss);
  }
}
BENCHMARK(measure_api)
    ->Name("api")
    ->ArgName("connections")
    ->Arg(10)
    ->Arg(100)
    ->UseRealTime()
    ->Iterations(1)
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace pooltune
