#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "compare/results.hpp"
#include "compare/rounds.hpp"
#include "record/comparison.hpp"
#include "record/json.hpp"
#include "record/record.hpp"
#include "stats/shift.hpp"

namespace pooltune {
namespace {

/// Five benchmarks whose runs vary by 3%, and are more than twice as slow one time in ten. Only `a` changes.
struct NoisyRunner {
  Record run_comparison(double slowdown, int max_run_count = 400) {
    Record record;
    record.seed = random();
    run_counts.clear();
    compare::compare_in_pairs(
        [&](bool is_new, const std::vector<std::string>& names) -> std::optional<compare::Results> {
          if (max_run_count-- == 0) return std::nullopt;
          compare::Results results;
          for (const std::string name : {"a", "b", "c", "d", "e"}) {
            if (!names.empty() && std::ranges::count(names, name) == 0) continue;
            ++run_counts[name];
            const double time = (1 + 0.03 * std::normal_distribution()(random)) * (random() % 10 == 0 ? 2.6 : 1);
            results[name].metrics["real_time"] = {
                "s", false, true, {time * (is_new && name == "a" ? 1 + slowdown : 1)}};
          }
          return results;
        },
        {}, record);
    return record;
  }

  std::mt19937 random{1};
  std::map<std::string, int> run_counts;
};

TEST(PairedComparison, LimitsFalsePositivesAndDetectsATenPercentSlowdown) {
  NoisyRunner runner;
  int false_positive_count = 0;
  int detection_count = 0;
  for (int iteration = 0; iteration < 100; ++iteration) {
    false_positive_count += runner.run_comparison(0).comparisons.front().verdict != Verdict::unchanged ? 1 : 0;
    const auto first = runner.run_comparison(0.1).comparisons.front();
    detection_count += first.name == "a" && first.verdict == Verdict::regressed ? 1 : 0;
  }
  EXPECT_LE(false_positive_count, 1);
  EXPECT_GE(detection_count, 97);
}

TEST(PairedComparison, RerunsOnlyUndecidedBenchmarks) {
  NoisyRunner runner;
  int near_threshold_run_count = 0;
  int unchanged_run_count = 0;
  for (int iteration = 0; iteration < 20; ++iteration) {
    runner.run_comparison(0.05);
    near_threshold_run_count += runner.run_counts["a"];
    unchanged_run_count += runner.run_counts["b"];
  }
  EXPECT_GT(near_threshold_run_count, 1.3 * unchanged_run_count);
}

TEST(PairedComparison, LeavesALargeChangeInconclusiveAfterTwoPairs) {
  EXPECT_EQ(NoisyRunner().run_comparison(9, 4).comparisons.front().verdict, Verdict::inconclusive);
}

TEST(Results, PairsHyperfineCommandsBeforeRedactingThem) {
  const auto before = compare::parse_results(R"({"results": [{"command": "get --token s3cr3t-a", "times": [1]},
                                                             {"command": "get --token s3cr3t-b", "times": [2]}]})");
  const auto after = compare::parse_results(R"({"results": [{"command": "get --token s3cr3t-b", "times": [2]},
                                                            {"command": "get --token s3cr3t-a", "times": [1]}]})");
  const auto comparisons = compare::compare_results(before, after, {}, compare::Design::unpaired);
  ASSERT_EQ(comparisons.size(), 2U);
  for (const auto& comparison : comparisons) {
    EXPECT_EQ(comparison.name, "get --token REDACTED");
    EXPECT_EQ(comparison.before, comparison.after);
  }
}

TEST(Results, SkipsRetriedFailuresOfARecord) {
  for (const bool is_retried : {true, false}) {
    Record record;
    record.command = "sweep";
    record.trials = {Measurement({.failure = Failure{.message = "exit status 1", .retried = is_retried}}),
                     Measurement({.throughput = 100})};
    const auto results = compare::parse_results(to_json(record));
    EXPECT_EQ(results.benchmarks.at(results.names.at(0)).failure.has_value(), !is_retried);
  }
}

TEST(MedianInterval, MatchesTheSignTestTable) {
  std::vector<double> values(20);
  std::iota(values.begin(), values.end(), 1);
  const auto interval = stats::compute_median_interval(values, 0.025);  // the table gives ranks 6 and 15
  EXPECT_EQ(std::pair(interval.low, interval.high), std::pair(6.0, 15.0));
  EXPECT_TRUE(std::isinf(stats::compute_median_interval({1, 2, 3, 4, 5}, 0.025).low));
}

TEST(ShiftInterval, HasTheNominalErrorRate) {
  std::mt19937 random(2);
  int rank_error_count = 0;
  int welch_error_count = 0;
  for (int iteration = 0; iteration < 2000; ++iteration) {
    std::vector<double> before(8);
    std::vector<double> after(6);
    for (double& value : before) value = std::normal_distribution(0.0, 1.0)(random);
    for (double& value : after) value = std::normal_distribution(3.0, 1.0)(random);
    rank_error_count += stats::compute_rank_interval(before, after, 0.025).low > 3 ? 1 : 0;
    welch_error_count +=
        stats::compute_welch_interval(stats::compute_moments(before), stats::compute_moments(after), 0.025).low > 3 ? 1
                                                                                                                    : 0;
  }
  for (const int error_count : {rank_error_count, welch_error_count})
    EXPECT_THAT(error_count, testing::AllOf(testing::Gt(15), testing::Lt(70)));
}

}  // namespace

}  // namespace pooltune
