#include <fmt/format.h>
#include <gmock/gmock.h>

#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "base/redaction.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/thread_group.hpp"
#include "profiler/thread_dumps.hpp"
#include "profiler/thread_groups.hpp"
#include "profiler/thread_sampler.hpp"
#include "record/throughput_csv.hpp"
#include "spring/audit.hpp"
#include "spring/durations.hpp"
#include "spring/profiles.hpp"
#include "target/metric_parser.hpp"

namespace pooltune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

std::string parse_and_format_points(std::string_view text) {
  std::string formatted;
  for (const auto& point : parse_throughput_csv(text))
    formatted += fmt::format("{}:{} ", point.concurrency, point.throughput);
  return formatted;
}

TEST(ThroughputCsv, ParsesSpreadsheetExports) {
  for (const auto* text :
       {"concurrency,throughput\n1,64.9\n18,1995.5\n",
        "\xEF\xBB\xBFLoad test 2\r\n\r\nThreads;Requests/s\r\n1;64,9\r\n;\r\n18;1.995,5", "1\t64.9\r18\t1995.5\r",
        "p99,THROUGHPUT,Users\n7,64.9,1\n9,\"1,995.5\",18\n", "# n x\n 1   64.9\n18   1995.5\n"}) {
    EXPECT_EQ(parse_and_format_points(text), "1:64.9 18:1995.5 ") << text;
  }
}

TEST(ThroughputCsv, ReportsTheLineOfAnAmbiguousOrMalformedRow) {
  EXPECT_THAT([] { parse_throughput_csv("n;x\n1;1.234\n2;2.100\n"); },
              ThrowsMessage<InputError>(HasSubstr("line 2: 1.234")));
  EXPECT_THAT([] { parse_throughput_csv("n,x\n1,10\n2,\n"); }, ThrowsMessage<InputError>(HasSubstr("line 3")));
  EXPECT_THAT([] { parse_throughput_csv("n,x\n1,10\n2,1,200\n"); }, ThrowsMessage<InputError>(HasSubstr("line 3")));
}

TEST(ThroughputCsv, NeverSelectsAnotherMetricAsThroughput) {
  EXPECT_EQ(parse_and_format_points("Payload size,Users,Latency (ms/sample),errors/s,Requests/sec\n9,1,8,7,64\n"),
            "1:64 ");
  EXPECT_THROW(parse_throughput_csv("threads,latency_ms\n1,5\n"), InputError);
  EXPECT_THROW(parse_throughput_csv("threads,reads/s,writes/s\n1,5,6\n"), InputError);
}

TEST(Redaction, RemovesSecretsFromEveryArgumentForm) {
  const std::vector<std::string> command_line{"--header",
                                              "X-Key: s3cr3t",
                                              "--header=X: s3cr3t",
                                              "-Hs3cr3t",
                                              "--body",
                                              "s3cr3t",
                                              "http://me:s3cr3t@host/p?a=s3cr3t&b=s3cr3t",
                                              "PGPASSWORD=s3cr3t",
                                              "--db-password",
                                              "s3cr3t",
                                              "curl -H 'X: s3cr3t' --token s3cr3t -j4",
                                              "-Dapp.secret=s3cr3t",
                                              "--threads={n}"};
  const auto redacted = join(redact_arguments(command_line), " ");
  EXPECT_THAT(redacted, testing::Not(HasSubstr("s3cr3t")));
  EXPECT_THAT(redacted, testing::AllOf(HasSubstr("@host/p?a="), HasSubstr("-j4"), HasSubstr("--threads={n}")));
}

TEST(MetricParser, UsesTheLastMatch) {
  target::MetricParser parser("rate: *([0-9.,e]+)");
  EXPECT_EQ(parser.parse_score("rate: 1 rate: 2\nrate: 3 rate: 1,234.5\nbye\n"), 1234.5);
  EXPECT_EQ(parser.parse_score(std::string(100'000, '1') + " rate: 2e3"), 2000);
  EXPECT_EQ(parser.parse_score("nothing"), std::nullopt);
  EXPECT_EQ(target::MetricParser("[0-9.]+ ops").parse_score("12.5 ops"), 12.5);
}

TEST(SpringDuration, ParsesTheSpringBootSyntax) {
  for (const auto& [text, seconds] :
       {std::pair("60", 0.06), {"2m", 120}, {"1D", 86400}, {"PT1M30S", 90}, {"P1DT0.5S", 86400.5}}) {
    EXPECT_EQ(spring::parse_spring_duration(text), Seconds(seconds)) << text;
  }
  for (const auto* text : {"1.5s", "1m30s", "s", "", "PT", "60 s"})
    EXPECT_FALSE(spring::parse_spring_duration(text)) << text;
}

TEST(SpringProfiles, EvaluatesExpressions) {
  const std::vector<std::string> active{"prod", "eu"};
  for (const auto* text : {"prod", "dev, eu", "prod & !dev", "(us | eu) & prod"})
    EXPECT_TRUE(spring::matches_profiles(text, active)) << text;
  for (const auto* text : {"dev", "!prod", "prod & us"}) EXPECT_FALSE(spring::matches_profiles(text, active)) << text;
  EXPECT_THROW(spring::matches_profiles("(prod", active), InputError);
}

/// Audits a fixed pool of `thread_count` threads with a queue of 100.
Record audit_fixed_pool(int thread_count, const AuditBaseline& baseline) {
  Record record;
  spring::audit_executor(thread_count, thread_count, 100, baseline, record);
  return record;
}

std::vector<std::string> list_rules(const Record& record) {
  std::vector<std::string> rules;
  for (const auto& finding : record.findings) rules.push_back(finding.rule);
  return rules;
}

/// Recommends 10 threads; 8 to 11 are right.
AuditBaseline make_baseline() {
  AuditBaseline baseline{};
  baseline.recommendation.size = 10;
  baseline.recommendation.right_sizes = {8, 11};
  return baseline;
}

TEST(SpringAudit, ClassifiesSizesByTheRangeOfRightSizes) {
  auto baseline = make_baseline();
  for (const auto& [thread_count, rule] :
       {std::pair(7, "too-small"), {8, "right-size"}, {11, "right-size"}, {12, "too-large"}})
    EXPECT_THAT(list_rules(audit_fixed_pool(thread_count, baseline)), ElementsAre(rule)) << thread_count;
  baseline.recommendation.current = CurrentSize{.size = 10, .verdict = SizeVerdict::unknown};
  EXPECT_THAT(list_rules(audit_fixed_pool(10, baseline)), IsEmpty());
  baseline.recommendation.size.reset();
  baseline.recommendation.unverified = {UnverifiedReason::goal_unreachable};
  EXPECT_THAT(list_rules(audit_fixed_pool(10, baseline)), ElementsAre("out-of-reach"));
}

TEST(SpringAudit, ReportsARightSizeWhoseSettingsMissTheGoal) {
  auto baseline = make_baseline();
  baseline.recommendation.goal.emplace();
  baseline.recommendation.queue_capacity = 5;
  baseline.do_settings_miss_goal = [](const Configuration&) { return true; };
  for (const auto& [thread_count, message] : {std::pair(7, "too few"), {10, "predicted to miss the goal"}}) {
    const auto finding = audit_fixed_pool(thread_count, baseline).findings.at(0);
    EXPECT_EQ(finding.rule, "too-small");
    EXPECT_THAT(finding.message, HasSubstr(message));
    EXPECT_EQ(finding.fix, "use 10 for both core and max, with a queue of 20");
  }
}

TEST(SpringAudit, ReportsNoSizeFindingAgainstAnInconclusiveRun) {
  auto baseline = make_baseline();
  auto& recommendation = baseline.recommendation;
  recommendation.service = recommendation.wait = Seconds(0.001);
  recommendation.cpu_budget = 2;
  ASSERT_THAT(list_rules(audit_fixed_pool(99, baseline)), ElementsAre("too-large", "queue-wait"));
  recommendation.unverified = {UnverifiedReason::noisy};
  recommendation.unverified_explanation = "the trials were noisy";
  for (const auto size : {std::optional(10), std::optional<int>()}) {
    recommendation.size = size;
    const auto record = audit_fixed_pool(99, baseline);
    EXPECT_THAT(list_rules(record), IsEmpty());
    EXPECT_THAT(record.notes, ElementsAre(HasSubstr("not verified: the trials were noisy")));
  }
}

TEST(ThreadDumps, DistinguishesAnIdleWorkerFromOneBlockedInATask) {
  profiler::ThreadDumps dumps;
  profiler::parse_thread_dumps(
      "\"web-1\" #20 nid=0x10 waiting\n   java.lang.Thread.State: TIMED_WAITING (parking)\n\tat "
      "java.util.concurrent.ThreadPoolExecutor.getTask(X)\n"
      "\"web-2\" #21 [17] nid=17 sleeping\n   java.lang.Thread.State: TIMED_WAITING (sleeping)\n\tat "
      "java.lang.Thread.sleep(X)\n",
      dumps);
  EXPECT_EQ(std::tie(dumps[16].name, dumps[16].idle, dumps[16].waiting), std::tuple("web-1", 1, 0));
  EXPECT_EQ(std::tie(dumps[17].idle, dumps[17].waiting), std::tuple(0, 1));
}

/// Forty threads that use 0.4 CPUs, each blocked and in a futex for the given numbers of 1,000 samples.
ThreadGroup make_thread_group(int blocked_count, int uncertain_count, const profiler::Traffic& traffic = {}) {
  profiler::ThreadSamples samples{.threads = {}, .duration = Seconds(10), .sample_count = 1000};
  for (int id = 2; id < 42; ++id)
    samples.threads.push_back(
        {1, id, fmt::format("web-{}", id), Seconds(0.1), {}, true, blocked_count, 0, uncertain_count, 1000});
  return profiler::group_threads(samples, {}, 1, traffic, 2, false).at(0);
}

TEST(ThreadGroups, NarrowsTheWaitServiceRatioWithLittlesLaw) {
  const auto without_traffic = make_thread_group(0, 990);
  EXPECT_EQ(without_traffic.name, "web");
  EXPECT_NEAR(without_traffic.wait_service_ratio->low, 0, 0.01);
  EXPECT_NEAR(without_traffic.wait_service_ratio->high, 99, 0.5);
  const auto with_traffic = make_thread_group(0, 990, {.rate = 400, .latency = Seconds(0.01)});
  EXPECT_NEAR(with_traffic.wait_service_ratio->low, 9, 1);
  EXPECT_NEAR(with_traffic.wait_service_ratio->high, 9, 1);
  EXPECT_EQ(with_traffic.condition, GroupCondition::oversized);
  EXPECT_EQ(make_thread_group(990, 0).condition, GroupCondition::starved);
}

}  // namespace

}  // namespace pooltune
