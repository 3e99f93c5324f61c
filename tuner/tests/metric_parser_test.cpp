#include <gmock/gmock.h>

#include <fmt/format.h>
#include <random>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "target/metric_parser.hpp"

namespace pooltune {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// The score of the last output, after the parser has seen the others.
std::optional<double> parse_last(const std::string& pattern, const std::vector<std::string>& outputs) {
  target::MetricParser parser(pattern);
  std::optional<double> score;
  for (const auto& output : outputs) score = parser.parse_score(output);
  return score;
}

TEST(MetricParser, TakesTheLastMatch) {
  EXPECT_EQ(parse_last("rate: *([0-9.,e]+)", {"rate: 1 rate: 2\nrate: 3 rate: 1,234.5\nbye\n"}), 1234.5);
  EXPECT_EQ(parse_last("rate: *([0-9.,e]+)", {std::string(100'000, '1') + " rate: 2e3"}), 2000);
  EXPECT_EQ(parse_last("rate: *([0-9.,e]+)", {"nothing"}), std::nullopt);
  EXPECT_EQ(parse_last("[0-9.]+ ops", {"12.5 ops"}), 12.5);
  EXPECT_EQ(parse_last("rate: (.*)", {"rate: -3"}), -3);
}

TEST(MetricParser, ReadsTheWholeNumeralAroundTheCapture) {
  for (const auto* pattern : {"rate: ([0-9.]+)", R"(rate: (\d+))", "rate: (.*)", R"(rate: (\S+))"}) {
    for (const std::string text : {"1050", "1,050", "1_050", "1'050", "1\u202F050", "1.05k", "1.05 k", "1.050e+03",
                                   "1,050.0", "1.050,0", "1050,00", "0.00105M"}) {
      EXPECT_NEAR(parse_last(pattern, {"rate: 900", "rate: " + text}).value(), 1050, 1e-9) << pattern << " on " << text;
    }
  }
  EXPECT_EQ(parse_last(R"((\d+) req/s)", {"1,050 req/s"}), 1050);
  EXPECT_EQ(parse_last("rate: ([0-9 ]+)", {"rate: 1 050"}), 1050);
}

TEST(MetricParser, KeepsFieldsThatThePatternDelimits) {
  EXPECT_EQ(parse_last(R"(^\d+,(\d+),)", {"8,105,300"}), 105);
  EXPECT_EQ(parse_last(R"(^\d+ (\d+) \d+)", {"8 105 300"}), 105);
  EXPECT_EQ(parse_last(R"(real\s+0m([0-9.]+)s)", {"real 0m1.25s"}), 1.25);
  EXPECT_EQ(parse_last("p99:([0-9.]+)", {"p99:12.5"}), 12.5);
  EXPECT_EQ(parse_last("tps = ([0-9.]+)", {"tps = 10.5 (without initial connection time)", "tps = 20.5 TPS"}), 20.5);
}

TEST(MetricParser, ConvertsToTheFirstUnit) {
  EXPECT_DOUBLE_EQ(parse_last("t: ([0-9.]+)", {"t: 54.0/min", "t: 1.05/s"}).value(), 63);
  EXPECT_DOUBLE_EQ(parse_last("t: ([0-9.]+)", {"t: 900 ops", "t: 1.5 thousand ops"}).value(), 1500);
  EXPECT_DOUBLE_EQ(parse_last("t: ([0-9.]+)", {"t: 900", "t: \033[1m1.5\033[0mk"}).value(), 1500);
  EXPECT_DOUBLE_EQ(parse_last("t: ([0-9.]+)", {"t: 900us", "t: 1.2ms"}).value(), 1200);
  EXPECT_DOUBLE_EQ(parse_last("t: ([0-9.]+)", {"t: 1.2 s", "t: 900 ms"}).value(), 0.9);
  EXPECT_DOUBLE_EQ(parse_last("t: ([0-9.]+)", {"t: 512KiB/s", "t: 1.5MiB/s"}).value(), 1536);
  EXPECT_DOUBLE_EQ(parse_last("t: ([0-9.]+)", {"t: 900 ops", "t: 1.5 Kops"}).value(), 1500);
  EXPECT_DOUBLE_EQ(parse_last("t: ([0-9.]+)", {"t: 900 ops", "t: 1.5k ops"}).value(), 1500);
  EXPECT_DOUBLE_EQ(parse_last("t: ([0-9.]+)", {"t: 1.5k ops", "t: 900 ops"}).value(), 900);
}

TEST(MetricParser, RefusesAnAmbiguousNumberAndQuotesIt) {
  const std::vector<std::vector<std::string>> cases{{"1 050"},
                                                    {"900", "1.050"},
                                                    {"450,250", "1800,250"},
                                                    {"1m30s"},
                                                    {"1m 35s"},
                                                    {"1 min 40.0 s"},
                                                    {"900 kb/s", "1.05 mb/s"},
                                                    {"6.67s/it", "1.2it/s"},
                                                    {"1:30.5"},
                                                    {"3ms", "4MB"},
                                                    {"1e305"},
                                                    {"1e999"},
                                                    {"1.2.3"}};
  for (auto outputs : cases) {
    const auto last = outputs.back();
    for (auto& output : outputs) output.insert(0, "rate: ");
    EXPECT_THAT([&] { parse_last("rate: ([0-9.]+)", outputs); },
                ThrowsMessage<InputError>(HasSubstr('"' + last + '"')));
  }
}

TEST(MetricParser, PreservesRatiosOrRefusesForEveryGroupingAndDecimalMark) {
  std::mt19937 random(1);
  int accepted_count = 0;
  for (int round = 0; round < 2000; ++round) {
    const std::string separator = std::array{"", ",", ".", "_", " "}[random() % 5];
    const std::string mark = separator == "." || (separator != "," && random() % 2 == 0) ? "," : ".";
    const auto fraction = std::array<std::string, 3>{"", mark + "0", mark + "000"}[random() % 3];
    const auto format_rate = [&](unsigned long value) {
      return "rate: " +
             (value < 1000 ? std::to_string(value) : fmt::format("{}{}{:03}", value / 1000, separator, value % 1000)) +
             fraction;
    };
    const auto first = 300 + random() % 1500;
    const auto second = first * (1 + random() % 4);
    target::MetricParser parser("rate: ([0-9.]+)");
    try {
      const double first_score = parser.parse_score(format_rate(first)).value();
      EXPECT_NEAR(parser.parse_score(format_rate(second)).value() / first_score,
                  static_cast<double>(second) / static_cast<double>(first), 1e-9)
          << format_rate(first) << ", " << format_rate(second);
      ++accepted_count;
    } catch (const InputError&) {
      continue;
    }
  }
  EXPECT_GT(accepted_count, 1400);
}

TEST(MetricParser, RefusesAPatternThatBacktracksExponentially) {
  EXPECT_THAT(
      [] {
        parse_last(R"((\w+ ?)+: ([0-9.]+))", {"processed many requests without any errors in this run, status: ok"});
      },
      ThrowsMessage<InputError>(HasSubstr("match limit")));
}

}  // namespace
}  // namespace pooltune
