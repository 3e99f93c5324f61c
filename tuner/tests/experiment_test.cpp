#include <gmock/gmock.h>

#include <functional>
#include <random>

#include "application/experiment.hpp"
#include "search/summary.hpp"

namespace pooltune {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

/// Returns what a function says, and records the sizes that it ran.
class ScriptedTarget final : public target::Target {
 public:
  explicit ScriptedTarget(std::function<MeasurementData(int size)> script)
      : Target({"scripted", target::ReconfigurationCost::rerun}), script_(std::move(script)) {}

  std::vector<int> sizes;

 private:
  MeasurementData run_trial(const Configuration& configuration, const load::TrialOptions&) override {
    return script_(sizes.emplace_back(configuration.size));
  }

  std::function<MeasurementData(int size)> script_;
};

struct ExperimentFixture {
  ExperimentFixture(std::function<MeasurementData(int size)> script, const application::SearchOptions& options = {})
      : target(std::move(script)), experiment(target, options, builder, progress, search::CpuBudget{}) {}

  Measurement run_size(int size) { return experiment.run_trial({.size = size}).value(); }

  ScriptedTarget target;
  application::RecordBuilder builder{"tune", {"pooltune", "tune", "--", "app", "--token", "s3cr3t"}, 1};
  application::Progress progress;
  application::Experiment experiment;
};

MeasurementData make_memory_result(double mebibytes) {
  return {.throughput = 1, .peak = {.memory_bytes = static_cast<std::uint64_t>(mebibytes * mebibyte)}};
}

TEST(Experiment, RetriesATransientFailureAndExcludesItFromTheSummary) {
  int attempt_count = 0;
  ExperimentFixture fixture([&](int) -> MeasurementData {
    if (++attempt_count < 3) throw MeasurementError("connection reset");
    return {.throughput = 7};
  });
  EXPECT_EQ(fixture.run_size(4)->throughput, 7);
  const auto& record = fixture.builder.finish_record();
  ASSERT_EQ(record.trials.size(), 3U);
  EXPECT_TRUE(record.trials[0]->failure.value().retried);
  EXPECT_EQ(record.summaries.at(0)->throughput, 7);
}

TEST(Experiment, StopsRetryingAPersistentFailureAndRedactsIt) {
  ExperimentFixture fixture([](int) -> MeasurementData {
    throw load::TrialFailed({.message = "rejected s3cr3t", .output = "using s3cr3t"});
  });
  const auto failure = fixture.run_size(4)->failure.value();
  EXPECT_FALSE(failure.retried);
  EXPECT_EQ(failure.message, "rejected REDACTED");
  EXPECT_EQ(failure.output, "using REDACTED");
  EXPECT_THAT(fixture.target.sizes, ElementsAre(4, 4, 4));
}

TEST(Experiment, KeepsWarmUpRunsOutOfTheTrials) {
  double throughput = 0;
  ExperimentFixture fixture([&](int) { return MeasurementData{.throughput = ++throughput}; }, {.warm_up_count = 2});
  EXPECT_EQ(fixture.run_size(4)->throughput, 3);
  EXPECT_EQ(fixture.builder.record.trials.size(), 1U);
  EXPECT_EQ(fixture.builder.record.probes.size(), 2U);
}

TEST(Experiment, RunsNothingAfterTheBudget) {
  ExperimentFixture fixture([](int) { return MeasurementData{.throughput = 1}; }, {.budget = 0s});
  EXPECT_FALSE(fixture.experiment.run_trial({.size = 1}));
  EXPECT_THAT(fixture.target.sizes, testing::IsEmpty());
}

TEST(MemoryGuard, DoesNotChargeFixedMemoryToThreads) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    const auto script = [&](int size) {
      return make_memory_result(110 + 0.05 * size + std::uniform_real_distribution(0.0, 6.0)(random));
    };
    ExperimentFixture fixture(script, {.max_memory_bytes = 160 * mebibyte});
    for (const int size : {1, 17, 98, 205})
      EXPECT_FALSE(fixture.run_size(size)->failure) << "seed " << seed << ", size " << size;
  }
}

TEST(MemoryGuard, NeverRunsASizeThatExceedsTheLimitWhenMemoryIsLinear) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    const double fixed = std::uniform_real_distribution(0.0, 50.0)(random);
    const double slope = std::uniform_real_distribution(3.0, 30.0)(random);
    ExperimentFixture fixture([&](int size) { return make_memory_result(fixed + slope * size); },
                              {.max_memory_bytes = 200 * mebibyte});
    fixture.run_size(1);
    EXPECT_EQ(fixture.run_size(100)->failure.value().kind, FailureKind::out_of_memory);
    for (const int size : fixture.target.sizes)
      EXPECT_LE(fixed + slope * size, 200) << fixed << " + " << slope << " x " << size;
  }
}

TEST(InterferenceDetector, CountsOtherProcessesOnlyWhenTheyCompeteForTheCpus) {
  Topology topology;
  topology.cpus = {0, 1};
  const system::HostMonitor host(topology);
  const target::InterferenceDetector detector(host);
  const auto is_disturbed = [&](double own_cpus, double other_cpus) {
    return detector.is_disturbed({.window = 200ms, .cpu = {own_cpus}, .host = {other_cpus}});
  };
  EXPECT_FALSE(is_disturbed(1.9, 0.1));
  EXPECT_TRUE(is_disturbed(1.25, 0.75));
  EXPECT_FALSE(is_disturbed(0.2, 0.75));
}

TEST(Summary, ExcludesADisturbedRunWhereAnUndisturbedOneExists) {
  const std::vector runs{Measurement({.throughput = 100}), Measurement({.throughput = 110}),
                         Measurement({.throughput = 10, .host = {.disturbed = true}})};
  const auto summaries = search::summarize_trials(runs);
  ASSERT_EQ(summaries.size(), 1U);
  EXPECT_EQ(summaries[0]->throughput, 105);
}

}  // namespace
}  // namespace pooltune
