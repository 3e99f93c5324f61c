#include <gmock/gmock.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "cli/sizes.hpp"
#include "record/json.hpp"
#include "report/report.hpp"
#include "stats/random.hpp"

namespace pooltune::test {
namespace {

enum class Colour { green, red };

constexpr auto get_enum_names(Colour) {
  return std::to_array<EnumName<Colour>>({{Colour::red, "red"}, {Colour::green, "green"}});
}

TEST(Units, ATimeSurvivesBeingWrittenAndRead) {
  stats::Random random(5);
  for (int i = 0; i < 1000; ++i) {
    const Seconds time(std::pow(10, 9 * random.draw_uniform() - 5));
    EXPECT_NEAR(parse_time(format_time_argument(time)) / time, 1, 1e-4);
  }
}

TEST(Units, NumbersKeepThreeDigitsAndGroupThousands) {
  EXPECT_EQ(format_number(8.6249), "8.62");
  EXPECT_EQ(format_number(1234567), "1,234,567");
  EXPECT_EQ(format_time(Seconds(0.00099999)), "1 ms");
}

TEST(Sizes, ListsAndRangesAreMergedInOrder) {
  EXPECT_THAT(cli::parse_sizes("8, 1..3,2"), testing::ElementsAre(1, 2, 3, 8));
  for (const auto* bad : {"", "0", "4..2", "1-4", "2.5", "1..99999999", "4:8"})
    EXPECT_THROW(cli::parse_sizes(bad), InputError);
}

TEST(Text, AShellLineQuotesWhatAShellWouldRead) {
  EXPECT_EQ(quote_command({"a", "$b c", "it's"}), R"(a '$b c' 'it'\''s')");
}

TEST(Record, SurvivesBeingSavedAndOpened) {
  Record record;
  record.trials.emplace_back(MeasurementData{.configuration = {.parameters = {make_parameter("workers", 3)}},
                                             .failure = Failure{FailureKind::timeout, "timed out", "output", true},
                                             .latency = {Latency{.p99 = Seconds(0.25)}}});
  record.recommendations.emplace_back().limited_by = Bottleneck::cpu_quota;
  record.topology.emplace().cpu_quota = 0.5;
  const auto opened = parse_record(to_json(record));
  EXPECT_EQ(opened.trials.at(0)->latency.total->p99.count(), 0.25);
  EXPECT_EQ(opened.trials.at(0)->configuration.get_process_count(), 3);
  EXPECT_EQ(opened.trials.at(0)->failure.value().kind, FailureKind::timeout);
  EXPECT_EQ(to_json(opened), to_json(record));
}

TEST(Record, ANewerFormatOrAWrongTypeIsRefusedByName) {
  const auto expect_refusal = [](const char* text, const char* reason) {
    EXPECT_THAT([&] { parse_record(text); }, testing::ThrowsMessage<InputError>(testing::HasSubstr(reason)));
  };
  expect_refusal(R"({"schema_version": 999})", "newer");
  expect_refusal(R"({"schema_version": 1, "trials": [{"size": "8"}]})", "trials: size");
  expect_refusal("[]", "schema_version");
}

TEST(Record, RefusesJsonWithTooManyValuesBeforeParsingIt) {
  std::string text = "[";
  for (int count = 0; count < 2'000'000; ++count) text += "[],";
  EXPECT_THAT([&] { parse_record(text); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("more than 2,000,000")));
}

TEST(EnumNames, DoNotDependOnTheOrderOfEnumerators) {
  EXPECT_EQ(to_name(Colour::red), "red");
  EXPECT_EQ(parse_enum<Colour>("green"), Colour::green);
}

TEST(Report, SaysThatWIsAnUpperBoundWithoutSchedstat) {
  Record record;
  record.recommendations.emplace_back().wait_is_upper_bound = true;
  EXPECT_THAT(report::to_text(report::build_document(record)), testing::HasSubstr("upper bound"));
}

}  // namespace
}  // namespace pooltune::test
