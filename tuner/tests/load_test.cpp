#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <latch>
#include <random>
#include <thread>

#include "load/window.hpp"
#include "model/configuration.hpp"
#include "stats/histogram.hpp"
#include "system/thread_times.hpp"
#include "system/topology.hpp"
#include "target/pool_target.hpp"
#include "workload/draws.hpp"

namespace pooltune {
namespace {

using namespace std::chrono_literals;

TEST(Histogram, QuantilesAreWithinOnePercentOfTheSortedValues) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    std::lognormal_distribution<> times(3.0 + seed, 2);
    std::array<stats::Histogram, 2> halves;
    std::vector<std::int64_t> values(2000);
    for (auto& value : values) halves[random() % 2].add(std::chrono::nanoseconds(value = std::llround(times(random))));
    halves[0].merge(halves[1]);
    std::ranges::sort(values);
    for (const int rank : {1, 1000, 1800, 1980, 1998, 2000}) {
      const double exact = 1e-9 * static_cast<double>(values[rank - 1]);
      EXPECT_NEAR(halves[0].compute_quantile(rank / 2000.0).count(), exact, 0.01 * exact);
    }
  }
}

TEST(Window, CountsATaskThatSpansABoundaryInProportion) {
  const Clock::time_point start{1h};
  const load::Window window{start + 10ms, 20ms};
  load::CompletionCounter counter;
  counter.start_counting(start);
  for (int task = 1; task < 10; ++task) counter.record_completion(start + task * 33ms, &window);
  const std::array<const load::CompletionCounter*, 1> counters{&counter};
  EXPECT_NEAR(load::estimate_throughput(counters, window, 5).mean, 1 / 0.033, 1e-6);
}

TEST(FactorSequence, EverySamplingMethodPreservesTheMean) {
  using enum workload::SamplingMethod;
  for (const auto distribution : {Distribution::exponential, Distribution::lognormal}) {
    for (const auto method : {even, stratified, independent}) {
      workload::FactorSequence factors(distribution, 3);
      double sum = 0;
      for (int count = 0; count < 20'000; ++count) sum += factors.draw_factors(method).wait;
      EXPECT_NEAR(sum / 20'000, 1, 0.03);
    }
  }
}

TEST(Schedstat, AllZerosMeansThatAccountingIsDisabled) {
  EXPECT_FALSE(system::parse_schedstat("0 0 0\n"));
  EXPECT_FALSE(system::parse_schedstat(""));
  EXPECT_DOUBLE_EQ(system::parse_schedstat("5000 2000000 3\n")->run_queue.count(), 0.002);
}

Measurement run_short_trial(const workload::Workload& workload, const Configuration& configuration) {
  return target::PoolTarget(workload, system::detect_topology())
      .measure_configuration(configuration, {.duration = 300ms});
}

TEST(ClosedLoop, KeepsExactlyTheSizeInFlightUnderEveryQueue) {
  constexpr int size = 5;
  for (const auto* queue : {"bounded:1", "unbounded", "synchronous", "priority"}) {
    std::atomic<int> thread_count = 0;
    std::atomic<int> started_count = 0;
    std::atomic<int> in_flight = 0;
    std::atomic<int> max_in_flight = 0;
    // Tasks 21 to 25 wait for each other, so a queue that had lost one of the five in flight would block them.
    std::latch all_in_flight(size);
    const auto run_task = [&](const std::stop_token& stop) {
      const int count = ++in_flight;
      for (int seen = max_in_flight; seen < count && !max_in_flight.compare_exchange_weak(seen, count);) {
      }
      if (const int index = started_count++; index >= 20 && index < 20 + size) {
        for (all_in_flight.count_down(); !all_in_flight.try_wait() && !stop.stop_requested();)
          std::this_thread::yield();
      }
      --in_flight;
    };
    const workload::Workload counting{"counting", [&](const workload::ThreadContext& context) {
                                        ++thread_count;
                                        return [&, stop = context.stop] { run_task(stop); };
                                      }};
    const auto trial = run_short_trial(counting, {.size = size, .queue = queue, .policy = "abort"});
    EXPECT_FALSE(trial->failure) << queue;
    EXPECT_EQ(thread_count, size) << queue;
    EXPECT_TRUE(all_in_flight.try_wait()) << queue;
    EXPECT_EQ(max_in_flight, size) << queue;
    EXPECT_LE(trial->counts.completed, started_count) << queue;
  }
}

TEST(ClosedLoop, ATaskThatThrowsFailsTheTrial) {
  const workload::Workload broken{"broken",
                                  [](const auto&) { return [] { throw std::runtime_error("no database"); }; }};
  const auto trial = run_short_trial(broken, model::make_fixed_configuration(2));
  EXPECT_EQ(trial->failure.value().message, "no database");
  EXPECT_EQ(trial->throughput, std::nullopt);
}

}  // namespace
}  // namespace pooltune
