#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "domain/goal.hpp"
#include "domain/measurement.hpp"
#include "domain/prediction.hpp"
#include "domain/task_shape.hpp"
#include "model/arrivals.hpp"
#include "model/predictor.hpp"
#include "model/queueing.hpp"
#include "model/scalability.hpp"
#include "search/goal_search.hpp"
#include "stats/random.hpp"

namespace pooltune {
namespace {

using namespace std::chrono_literals;

Configuration make_loaded_configuration(int size, double rate, const char* queue = "unbounded",
                                        const char* policy = "abort") {
  return {.size = size, .core = size, .queue = queue, .policy = policy, .load = Load{rate}};
}

/// Erlang's recurrence, which is independent of the code under test.
double compute_erlang_b(int servers, double load) {
  double blocking_probability = 1;
  for (int n = 1; n <= servers; ++n)
    blocking_probability = load * blocking_probability / (n + load * blocking_probability);
  return blocking_probability;
}

TEST(Queueing, MatchesErlangFormulasUpToTenThousandServers) {
  stats::Random random(1);
  for (const int servers : {1, 2, 10, 137, 10'000}) {
    const double load = servers - std::sqrt(servers) * (0.1 + 0.8 * random.draw_uniform());
    const double blocking_probability = compute_erlang_b(servers, load);
    const double wait_probability = servers * blocking_probability / (servers - load * (1 - blocking_probability));
    const auto actual = model::solve_markovian_queue(load, 1s, servers, std::nullopt);
    EXPECT_NEAR(*actual.wait_probability / wait_probability, 1, 1e-6);
    EXPECT_NEAR(actual.latency->mean.count(), 1 + wait_probability / (servers - load), 1e-6);
    EXPECT_NEAR(model::solve_markovian_queue(load, 1s, servers, 0).rejected_fraction / blocking_probability, 1, 1e-6);
  }
}

TEST(Queueing, OneServerHasExponentialLatencyAndGeometricLoss) {
  EXPECT_NEAR(model::solve_markovian_queue(0.8, 1s, 1, std::nullopt).latency->p99.count(), std::log(100) / 0.2, 0.01);
  for (const double load : {0.8, 1.5}) {
    EXPECT_NEAR(model::solve_markovian_queue(load, 1s, 1, 4).rejected_fraction,
                (1 - load) * std::pow(load, 5) / (1 - std::pow(load, 6)), 1e-9);
  }
  EXPECT_TRUE(model::solve_markovian_queue(2, 1s, 2, std::nullopt).overloaded);
}

TEST(Queueing, AClosedNetworkMatchesTheMachineRepairModel) {
  // One CPU is busy unless all 12 threads wait, which is Erlang B's probability.
  EXPECT_NEAR(model::compute_closed_throughput({.cpu = 1ms, .wait = 9ms}, 1, 12), 1000 * (1 - compute_erlang_b(12, 9)),
              1e-6);
}

TEST(Simulation, AgreesWithTheClosedFormsWithinThreePercent) {
  model::Predictor predictor({.wait = 10ms, .distribution = Distribution::exponential}, 1);
  const auto actual = predictor.predict_measurement(make_loaded_configuration(10, 750), 2, 1'000'000);
  const auto expected = model::solve_markovian_queue(750, 10ms, 10, std::nullopt);
  EXPECT_NEAR(*actual->open_loop.wait_probability / *expected.wait_probability, 1, 0.03);
  EXPECT_NEAR(actual->latency.total->mean / expected.latency->mean, 1, 0.03);
  EXPECT_NEAR(actual->latency.total->p99 / expected.latency->p99, 1, 0.03);
  const auto bounded = predictor.predict_measurement(make_loaded_configuration(4, 420, "bounded:3"), 2, 500'000);
  EXPECT_NEAR(static_cast<double>(bounded->counts.rejected) / 500'000 /
                  model::solve_markovian_queue(420, 10ms, 4, 3).rejected_fraction,
              1, 0.03);
}

TEST(Simulation, AccountsForEveryTaskUnderEveryPolicy) {
  model::Predictor predictor(
      {.cpu = 1ms, .lock = 100us, .wait = 5ms, .slots = 3, .distribution = Distribution::lognormal}, 2);
  for (const std::string policy : {"abort", "discard", "discard-oldest", "caller-runs", "block"}) {
    const auto trial =
        predictor.predict_measurement(make_loaded_configuration(4, 900, "bounded:5", policy.c_str()), 2, 5000);
    EXPECT_EQ(trial->counts.completed + trial->counts.rejected + trial->counts.discarded, 5000) << policy;
    EXPECT_EQ(trial->counts.rejected > 0, policy == "abort");
    EXPECT_EQ(trial->counts.discarded > 0, policy.starts_with("discard"));
    EXPECT_TRUE(trial->open_loop.overloaded);
  }
}

TEST(Simulation, GrowsPastCoreOnlyWithFullQueueOrThreadsFirstGrowth) {
  model::Predictor predictor({.wait = 10ms}, 1);
  auto configuration = make_loaded_configuration(20, 150);
  configuration.core = 2;
  EXPECT_EQ(predictor.predict_measurement(configuration, 2, 5000)->peak.threads, 2);
  configuration.growth = "threads-first";
  EXPECT_GT(predictor.predict_measurement(configuration, 2, 5000)->peak.threads, 4);
}

TEST(Simulation, SynchronizesEqualTasksThatAreLongerThanATimeSlice) {
  const auto predict_cpu_share = [](Seconds cpu, Seconds wait, int size) {
    const auto trial = model::Predictor({.cpu = cpu, .wait = wait}, 1).predict_measurement({size, size}, 2, 40'000);
    return *trial->cpu.tasks / 2;
  };
  EXPECT_LT(predict_cpu_share(5ms, 20ms, 14), 0.92);
  EXPECT_GT(predict_cpu_share(5ms, 20ms, 28), 0.95);
  EXPECT_GT(predict_cpu_share(500us, 2ms, 14), 0.98);
}

TEST(Arrivals, KeepTheirMeanRateAndBurstInTheFirstFifthOfASecond) {
  for (const auto kind : {Arrivals::poisson, Arrivals::constant, Arrivals::bursty}) {
    model::ArrivalTimes times({1000, kind}, 0s, 7);
    double burst_fraction = 0;
    double last_time = 0;
    for (int i = 0; i < 100'000; ++i) {
      const double time = times.generate_arrival().count();
      ASSERT_GE(time, std::exchange(last_time, time));
      burst_fraction += time - std::floor(time) < 0.2 ? 1e-5 : 0;
    }
    EXPECT_NEAR(last_time, 100, 1.5);
    EXPECT_NEAR(burst_fraction, kind == Arrivals::bursty ? 0.6 : 0.2, 0.01);
  }
}

TEST(Scalability, RecoversCoefficientsFromExactPoints) {
  stats::Random random(3);
  for (int iteration = 0; iteration < 50; ++iteration) {
    const double sigma = 0.3 * random.draw_uniform();
    const double kappa = std::pow(10, -5 + 3 * random.draw_uniform());
    const double lambda = std::pow(10, 6 * random.draw_uniform());
    std::vector<FitPoint> points;
    for (const double n : {1, 3, 8, 20, 50, 120})
      points.push_back({n, lambda * n / (1 + sigma * (n - 1) + kappa * n * (n - 1))});
    const auto fit = model::fit_scalability(points);
    EXPECT_NEAR(fit.sigma, sigma, 1e-6);
    EXPECT_NEAR(fit.kappa / kappa, 1, 1e-4);
    EXPECT_EQ(fit.extrapolates, std::sqrt((1 - sigma) / kappa) > 120);
  }
}

/// Tasks of 10 ms on a pool that behaves as Erlang C says, with a capacity of `max_rate` tasks per second.
search::RunLoadedTrial make_erlang_runner(double max_rate) {
  return [=](int size, Load load) {
    const auto prediction =
        model::solve_markovian_queue(load.rate, 10ms, std::min(size, static_cast<int>(max_rate / 100)), std::nullopt);
    return Measurement({.configuration = {.size = size, .load = load},
                        .throughput = prediction.throughput,
                        .latency = {.total = prediction.latency.value_or(Latency{1s, 1s, 1s, 1s, 1s, 1s, 1s}),
                                    .run = model::solve_markovian_queue(1e-3, 10ms, 1, std::nullopt).latency},
                        .counts = {.submitted = 10'000, .completed = 10'000},
                        .open_loop = {.overloaded = prediction.overloaded}});
  };
}

TEST(GoalSearch, MeetsTheGoalWithinThirtyPercentOfTheMinimumSize) {
  stats::Random random(4);
  for (int iteration = 0; iteration < 30; ++iteration) {
    const Goal goal{
        {std::pow(10, 3 + 1.5 * random.draw_uniform())}, Percentile::p99, 55ms + 100ms * random.draw_uniform()};
    const auto run_trial = make_erlang_runner(1e9);
    int min_size = 1;
    while (!search::meets_goal(*run_trial(min_size, goal.load), goal)) ++min_size;
    const int initial_size = static_cast<int>(min_size * (0.5 + random.draw_uniform()));
    const auto recommendation = search::find_goal_size(
        {goal, {.max_size = 5000, .initial_size = initial_size}, {2, 2}, 100.0 * initial_size}, 1, run_trial);
    EXPECT_FALSE(recommendation.unverified);
    EXPECT_THAT(recommendation.size.value_or(0), testing::AllOf(testing::Ge(min_size), testing::Le(1.3 * min_size)));
    EXPECT_TRUE(search::meets_goal(*run_trial(*recommendation.size, {*recommendation.goal->highest_rate}), goal));
  }
}

TEST(GoalSearch, ReportsHighestRateAndNoSizeWhenTheRateExceedsCapacity) {
  const auto recommendation = search::find_goal_size(
      {{{2000}, Percentile::p99, 80ms}, {.max_size = 1000, .initial_size = 22}, {2, 2}}, 1, make_erlang_runner(1000));
  EXPECT_FALSE(recommendation.size);
  EXPECT_FALSE(recommendation.unverified);
  EXPECT_THAT(*recommendation.goal->highest_rate, testing::AllOf(testing::Gt(700), testing::Lt(1000)));
}

TEST(GoalSearch, DoesNotVerifyASizeThatOnlyInterferenceMadeNecessary) {
  for (const bool disturbed : {false, true}) {
    const search::GoalProblem problem{
        {{100}, Percentile::p99, 1s}, {.min_size = 4, .max_size = 64, .initial_size = 4}, {2, 2}, 200};
    const auto recommendation = search::find_goal_size(problem, 1, [&](int size, Load) {
      return Measurement({.configuration = {size},
                          .throughput = 100,
                          .latency = {.total = Latency{}},
                          .counts = {.submitted = 10'000, .completed = 10'000},
                          .open_loop = {.overloaded = size < 9},
                          .host = {.disturbed = disturbed && size < 9}});
    });
    EXPECT_GE(recommendation.size, 9);
    EXPECT_EQ(recommendation.unverified.has_value(), disturbed);
  }
}

TEST(GoalSearch, TrialWithLessCapacityThanTheRateFailsTheGoal) {
  auto trial = *make_erlang_runner(1e9)(8, {700}).value();
  const Goal goal{{810}, Percentile::p99, 1s};
  EXPECT_TRUE(search::meets_goal(Measurement(trial), goal));
  trial.configuration.load = goal.load;
  EXPECT_FALSE(search::meets_goal(Measurement(trial), goal));
}

TEST(GoalSearch, TrialWithRejectedTasksFailsTheGoal) {
  const auto trial = *make_erlang_runner(1e9)(50, {100});
  const Goal goal{{100}, Percentile::p99, 1s};
  EXPECT_TRUE(search::meets_goal(trial, goal));
  auto with_rejection = *trial;
  with_rejection.counts.rejected = 1;
  EXPECT_FALSE(search::meets_goal(Measurement(with_rejection), goal));
}

}  // namespace

}  // namespace pooltune
