#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <random>
#include <utility>

#include "application/sweep.hpp"
#include "domain/size_verdict.hpp"
#include "model/formula.hpp"
#include "search/peak_search.hpp"
#include "simulated_curves.hpp"
#include "stats/estimate.hpp"

namespace pooltune {
namespace {

using test::make_saturating_curve;
using test::make_usl_curve;
using test::SimulatedCurve;

/// A pool in this process on `cpus` CPUs, whose trials also report the CPU use of tasks of `service` seconds.
Recommendation search_pool(SimulatedCurve& curve, const search::SearchSpace& space, double service, double cpus = 2) {
  return search::find_peak_size(space, {cpus, cpus}, {}, 1, [&](int size, int) {
    auto trial = curve.run_size(size);
    if (trial.throughput) {
      trial.cpu.tasks = std::min(cpus, *trial.throughput * service);
      trial.task = {Seconds(service), Seconds(std::max(0.0, size / *trial.throughput - service))};
    }
    trial.window = Seconds(1);
    return Measurement(trial);
  });
}

bool is_right_and_verified(const SimulatedCurve& curve, const Recommendation& recommendation) {
  return !recommendation.unverified && curve.is_right_size(recommendation.size.value());
}

TEST(Formula, IsNPlusOneUntilTheTaskWaits) {
  EXPECT_EQ(model::compute_formula_size(2, 0), 3);
  EXPECT_EQ(model::compute_formula_size(0.5, 0), 1);
  EXPECT_EQ(model::compute_formula_size(2, 9), 20);
  EXPECT_EQ(model::compute_formula_size(0.5, 9), 5);
}

class SearchUnderDisturbance : public testing::TestWithParam<std::size_t> {};

TEST_P(SearchUnderDisturbance, IsRightAndVerifiedOnASeededSampleOfCurves) {
  const auto& [name, disturbance] = test::disturbances[GetParam()];
  test::SimulationTotals totals;
  for (const auto& kind : test::curve_kinds) {
    for (unsigned seed = 0; seed < 4; ++seed) {
      std::mt19937 random(seed);
      SimulatedCurve curve(test::draw_curve(kind, random), disturbance, seed);
      totals.add_search(curve);
    }
  }
  EXPECT_GE(totals.right_count, 19) << name;
  EXPECT_EQ(totals.outside_count, 0) << name;
  if (disturbance.noise <= 0.02) {
    EXPECT_LE(stats::compute_median(totals.run_counts), disturbance.noise == 0 ? 25 : 100) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Each, SearchUnderDisturbance, testing::Range(std::size_t{0}, test::disturbances.size()));

TEST(Search, KeepsNPlusOneForCpuBoundWork) {
  for (const int cpus : {1, 2, 8, 64}) {
    SimulatedCurve curve([=](int size) { return 1000.0 * std::min(size, cpus); });
    const auto recommendation =
        search_pool(curve, {.max_size = 1024, .initial_size = cpus + 1, .preferred_size = cpus + 1}, 1e-3, cpus);
    EXPECT_EQ(recommendation.size, cpus + 1);
    EXPECT_FALSE(recommendation.unverified);
    EXPECT_EQ(recommendation.limited_by, Bottleneck::cpu);
  }
}

TEST(Search, OverrulesTheFormulaAtASharedResource) {
  SimulatedCurve curve([](int size) { return std::min(size / 0.0102, 800.0); });
  const auto recommendation = search_pool(curve, {.max_size = 1024, .initial_size = 32, .preferred_size = 102}, 2e-4);
  EXPECT_TRUE(is_right_and_verified(curve, recommendation));
  EXPECT_EQ(recommendation.limited_by, Bottleneck::shared_resource);
  EXPECT_GE(recommendation.evidence->max_size_examined, 40);
  EXPECT_EQ(recommendation.evidence->confidence, 0.99);
  EXPECT_GE(recommendation.evidence->share_of_peak->low, 0.92);
}

TEST(Search, FindsTheKneeFromAnyInitialSize) {
  for (const double peak : {3, 12, 40, 200}) {
    for (const int initial_size : {1, 2, 5, 17, 60, 250, 700, 1024}) {
      SimulatedCurve curve(make_usl_curve(100, 0.02, peak));
      EXPECT_TRUE(is_right_and_verified(curve, curve.run_search({.max_size = 1024, .initial_size = initial_size})))
          << peak << " from " << initial_size;
    }
  }
}

TEST(Search, FindsTheKneeOfSynchronizedThreads) {
  for (const double ratio : {0.5, 1.0, 2.0, 4.0}) {
    SimulatedCurve curve([=](int size) { return 1000 * size / (size + ratio); });
    const auto recommendation = search_pool(curve, curve.make_space(), 1e-3, 1);
    EXPECT_FALSE(recommendation.unverified) << ratio;
    EXPECT_TRUE(curve.is_within_tolerance(*recommendation.size)) << ratio << ": " << *recommendation.size;
  }
}

TEST(Search, ReportsTheRangeEdgeWhenThroughputNeverSaturates) {
  SimulatedCurve curve([](int size) { return 10.0 * size; }, {}, 1, 64);
  const auto recommendation = search_pool(curve, curve.make_space(), 1e-6);
  EXPECT_EQ(recommendation.limited_by, Bottleneck::size_range);
  EXPECT_EQ(recommendation.unverified.value().reason, UnverifiedReason::range_edge);
}

TEST(Search, TreatsFailedSizesAsPartOfTheCurve) {
  SimulatedCurve fails_when_small([](int size) { return size < 4 ? 0 : std::min(100.0 * size, 1000.0); });
  EXPECT_TRUE(is_right_and_verified(fails_when_small, search_pool(fails_when_small, {.max_size = 64}, 1e-4)));

  SimulatedCurve falls_then_fails([](int size) { return size > 12 ? 0 : std::min(100.0 * size, 900.0 - 50 * size); });
  const auto recommendation = search_pool(falls_then_fails, {.max_size = 64, .initial_size = 3}, 1e-4);
  EXPECT_TRUE(is_right_and_verified(falls_then_fails, recommendation));
  EXPECT_EQ(recommendation.evidence->declines_after, 6);
  EXPECT_GT(recommendation.evidence->min_failed_size, 12);
}

TEST(Search, DoesNotVerifyOneThreadThatWinsByAvoidingHarnessContention) {
  const auto recommendation = search::find_peak_size({.max_size = 1024}, {2, 2}, {}, 1, [](int size, int) {
    const double throughput = size == 1 ? 5e6 : 3e6;
    return Measurement({.configuration = {size},
                        .throughput = throughput,
                        .latency = {.run = Latency{}},
                        .cpu = {.tasks = throughput * 1e-7, .harness = std::min(size, 2) - throughput * 1e-7}});
  });
  EXPECT_EQ(recommendation.unverified.value().reason, UnverifiedReason::harness_bound);
}

TEST(Search, CapsThePeakAtTheCpuBudget) {
  const auto recommendation = search::find_peak_size({.max_size = 1024}, {2, 1}, {}, 1, [](int size, int) {
    const double throughput = std::min(100.0 * size, 2000.0);
    return Measurement({.configuration = {size}, .throughput = throughput, .cpu = {throughput * 1e-3}});
  });
  EXPECT_THAT(recommendation.size.value_or(0), testing::AllOf(testing::Ge(10), testing::Le(13)));
}

TEST(Search, ClassifiesTheCurrentSize) {
  for (const auto& [size, verdict] :
       {std::pair{4, SizeVerdict::too_small}, {11, SizeVerdict::right}, {40, SizeVerdict::too_large}}) {
    SimulatedCurve curve([](int threads) { return std::min(100.0 * threads, 1000.0); });
    const auto recommendation = curve.run_search({.max_size = 1024, .current_size = size});
    EXPECT_EQ(classify_size(size, recommendation.right_sizes, recommendation.current->evidence), verdict) << size;
  }
}

TEST(Search, NamesTheInterferingProcessAndDoesNotVerify) {
  SimulatedCurve curve(make_saturating_curve(100, 2000));
  const auto recommendation = search::find_peak_size(curve.make_space(), {2, 2}, {}, 1, [&](int size, int) {
    auto trial = curve.run_size(size);
    trial.host.disturbed = size > 10;
    trial.host.interfering_process = "make (pid 7)";
    return Measurement(trial);
  });
  EXPECT_EQ(recommendation.unverified.value().reason, UnverifiedReason::disturbed);
  EXPECT_EQ(recommendation.unverified->process, "make (pid 7)");
}

TEST(Search, GivesPlausibleSizesAndATimeFactorWhenTheBudgetEnds) {
  SimulatedCurve curve(make_saturating_curve(100, 2000, 3), {.noise = 0.15});
  const auto recommendation =
      search::find_peak_size(curve.make_space(), {2, 2}, {}, 1, [&](int size, int) -> std::optional<Measurement> {
        if (curve.get_run_count() >= 60) return std::nullopt;
        return Measurement(curve.run_size(size));
      });
  ASSERT_TRUE(recommendation.unverified);
  EXPECT_LT(recommendation.evidence->plausible_sizes->low, recommendation.evidence->plausible_sizes->high);
  EXPECT_GT(recommendation.evidence->time_factor, 2);
  EXPECT_FALSE(recommendation.evidence->confidence);
}

TEST(Sweep, DefaultSizesIncludeNAndTheFormulaUpToFourTimesIt) {
  const auto sizes = application::list_geometric_sizes(8, 80);
  EXPECT_THAT(sizes, testing::IsSupersetOf({1, 8, 9, 80}));
  EXPECT_EQ(sizes.back(), 320);
}

}  // namespace
}  // namespace pooltune
