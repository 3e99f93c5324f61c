// CPU-bound and I/O-bound work x pool sizes x queue kinds, on the tuner's own trials. The time is that for each task.
#include <benchmark/benchmark.h>

#include <string>

#include "model/configuration.hpp"
#include "system/topology.hpp"
#include "target/pool_target.hpp"
#include "workload/catalogue.hpp"

namespace pooltune {
namespace {

void run_trial(benchmark::State& state, const std::string& name, const Configuration& configuration) {
  static const auto machine = system::detect_topology();
  target::PoolTarget target(workload::make_named_workload(name, {.delay = std::chrono::milliseconds(1)}, machine),
                            machine);
  for ([[maybe_unused]] const auto iteration : state) {
    const auto trial = target.measure_configuration(configuration, {.duration = std::chrono::milliseconds(40)});
    if (trial->failure || !trial->latency.total)
      return state.SkipWithError(trial->failure ? trial->failure->message.c_str() : "no task finished");
    state.SetIterationTime(1 / *trial->throughput);
    state.counters["throughput"] = *trial->throughput;
    state.counters["p50"] = trial->latency.total->p50.count();
    state.counters["p99"] = trial->latency.total->p99.count();
    if (trial->task.service && trial->task.wait)
      state.counters["wait_service_ratio"] = *trial->task.wait / *trial->task.service;
  }
}

[[maybe_unused]] const bool registered = [] {
  for (const std::string name : {"hash", "tcp"}) {
    for (const int size : {2, 16}) {
      for (const auto* queue : {"bounded:4096", "unbounded", "synchronous", "priority"}) {
        auto configuration = model::make_fixed_configuration(size);
        configuration.queue = queue;
        const auto title = name + "/threads:" + std::to_string(size) + "/" + queue;
        benchmark::RegisterBenchmark(title.c_str(), run_trial, name, configuration)->UseManualTime()->Iterations(1);
      }
    }
  }
  return true;
}();

}  // namespace
}  // namespace pooltune
