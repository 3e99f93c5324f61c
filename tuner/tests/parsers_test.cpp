#include <gmock/gmock.h>

#include <filesystem>

#include "base/files.hpp"
#include "parsers.hpp"
#include "stats/random.hpp"

namespace pooltune {
namespace {

/// Each fixture directory contains valid samples and the fuzzer's regression inputs.
TEST(Parsers, ThrowOnlyInputErrorOnFixturesAndSeededMutations) {
  stats::Random random(1);
  for (const auto& [name, group] : test::parsers) {
    int accepted_count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(POOLTUNE_FIXTURES "/parsers/" + name)) {
      auto text = read_file(entry.path(), mebibyte);
      for (int iteration = 0; iteration < 40; ++iteration) {
        EXPECT_NO_THROW(accepted_count += test::run_parsers(group, text)) << entry.path() << ": " << text;
        text[random() % text.size()] = text[random() % text.size()];
      }
    }
    EXPECT_GT(accepted_count, 0) << name;
  }
}

}  // namespace

}  // namespace pooltune
