#include <gmock/gmock.h>

#include <random>

#include "application/audit_baseline.hpp"
#include "application/plan.hpp"
#include "domain/size_verdict.hpp"
#include "search/parameter_effect.hpp"
#include "search/parameter_search.hpp"

namespace pooltune {
namespace {

using namespace std::chrono_literals;

TEST(ClassifySize, FollowsTheRangeUnlessTrialsSayOtherwise) {
  const Range<int> range{8, 11};
  EXPECT_EQ(classify_size(7, range), SizeVerdict::too_small);
  EXPECT_EQ(classify_size(8, range), SizeVerdict::right);
  EXPECT_EQ(classify_size(11, range), SizeVerdict::right);
  EXPECT_EQ(classify_size(12, range), SizeVerdict::too_large);
  EXPECT_EQ(classify_size(9, range, SizeEvidence::inconclusive), SizeVerdict::unknown);
  EXPECT_EQ(classify_size(9, std::nullopt), SizeVerdict::unknown);
  EXPECT_EQ(classify_size(2, std::nullopt, SizeEvidence::insufficient), SizeVerdict::too_small);
}

TEST(ClassifySize, PlanAndAuditAgreeAndTheRecommendedSizeIsRight) {
  std::mt19937 random(1);
  for (int round = 0; round < 4; ++round) {
    const TaskShape shape{.cpu = 1ms, .wait = 1ms * (2 + random() % 12), .distribution = Distribution::exponential};
    const auto goal = round % 2 == 0 ? std::optional(Goal{.load = {600}, .limit = 100ms}) : std::nullopt;
    const auto baseline = application::make_audit_baseline(shape, {}, goal, 2).recommendation;
    EXPECT_EQ(classify_size(baseline.size.value(), baseline), SizeVerdict::right);
    for (const int size :
         {baseline.right_sizes.value().low - 1, baseline.right_sizes->high, baseline.right_sizes->high + 1}) {
      application::RecordBuilder builder("plan", {}, application::default_prediction_seed);
      application::run_plan({{"pool", shape, goal}}, 2, size, builder);
      EXPECT_EQ(builder.record.recommendations.at(0).current.value().verdict, classify_size(size, baseline)) << size;
    }
  }
}

Recommendation search_workers(search::ParameterRange range, int saturating_count) {
  return search::search_parameters({std::move(range)}, [&](const std::vector<Parameter>& parameters, int) {
    Recommendation recommendation;
    recommendation.size = 8;
    recommendation.throughput = recommendation.peak_throughput = std::min(parameters.at(0).value, saturating_count);
    return recommendation;
  });
}

TEST(ParameterSearch, DoesNotVerifyTheEdgeOfARange) {
  EXPECT_EQ(search_workers({"workers", {1, 2}}, 9).unverified.value().reason, UnverifiedReason::range_edge);
  EXPECT_EQ(search_workers({"workers", {8, 16}}, 2).unverified.value().reason, UnverifiedReason::range_gap);
  EXPECT_FALSE(search_workers({"workers", {1, 2, 4}}, 2).unverified);
  EXPECT_FALSE(search_workers({"workers", {4}}, 9).unverified);
}

TEST(ParameterSearch, ExtendsADefaultRangePastItsEdge) {
  const auto recommendation = search_workers({"workers", {2, 3, 1}, true}, 5);
  EXPECT_FALSE(recommendation.unverified);
  EXPECT_EQ(recommendation.parameters.at(0).value, 5);
}

Measurement make_timed_run(int size, Seconds time, int thread_count = 1) {
  return Measurement({.configuration = {size},
                      .score = time.count(),
                      .throughput = 1 / time.count(),
                      .window = time,
                      .peak = {.program_threads = thread_count}});
}

TEST(ParameterEffect, RequiresTheScoreOrTheThreadCountToFollowTheSize) {
  const auto first = make_timed_run(3, 2s, 4);
  EXPECT_FALSE(search::has_parameter_effect({{first, make_timed_run(1, 150ms), make_timed_run(8, 153ms)}}));
  EXPECT_FALSE(search::has_parameter_effect({{first, make_timed_run(1, 1ms), make_timed_run(8, 2ms)}}));
  EXPECT_TRUE(search::has_parameter_effect({{first, make_timed_run(1, 900ms), make_timed_run(8, 150ms)}}));
  EXPECT_TRUE(search::has_parameter_effect({{first, make_timed_run(1, 150ms), make_timed_run(8, 153ms, 8)}}));
}

}  // namespace
}  // namespace pooltune
