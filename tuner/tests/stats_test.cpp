#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <random>
#include <vector>

#include "stats/block_fit.hpp"
#include "stats/paired_test.hpp"

namespace pooltune {
namespace {

TEST(BlockFit, RecoversEffectsDespiteBlockLevelsAndOutliers) {
  std::mt19937 random(1);
  std::normal_distribution noise(0.0, 0.02);
  const std::array effects{0.0, -0.05, -0.3};
  std::vector<stats::BlockSample> samples;
  for (std::size_t block = 0; block < 200; ++block) {
    for (std::size_t treatment = 0; treatment < effects.size(); ++treatment) {
      if (treatment == 1 && block < 100) continue;  // a plain mean would credit it with the later levels
      const double outlier = random() % 20 == 0 ? -0.5 : 0;
      samples.push_back(
          {treatment, block, effects.at(treatment) + 0.002 * static_cast<double>(block) + noise(random) + outlier});
    }
  }
  const auto fit = stats::fit_blocks(samples, true, 1e-3);
  EXPECT_NEAR(fit.effects[1] - fit.effects[0], -0.05, 0.01);
  EXPECT_NEAR(fit.effects[2] - fit.effects[0], -0.3, 0.01);
  EXPECT_NEAR(fit.noise, 0.02, 0.01);
}

TEST(SequentialPairedTest, KeepsItsErrorRateOverAllLooksAndDetectsAShift) {
  static constexpr std::array looks{2, 4, 8, 16, 32};
  const stats::SequentialPairedTest test(looks, 0.05);
  std::mt19937 random(2);
  const auto count_detections = [&](double shift, std::optional<stats::PriorVariance> prior) {
    int count = 0;
    for (int repetition = 0; repetition < 300; ++repetition) {
      std::vector<double> log_ratios;
      bool is_detected = false;
      while (log_ratios.size() < 32 && !is_detected) {
        log_ratios.push_back(std::normal_distribution(shift, 0.03)(random));
        is_detected = test.is_look(log_ratios.size()) && test.compute_interval(log_ratios, prior).low > 0;
      }
      count += is_detected ? 1 : 0;
    }
    return count;
  };
  for (const auto prior : {std::optional<stats::PriorVariance>(), {{0.03 * 0.03, 10}}}) {
    EXPECT_LE(count_detections(0, prior), 15);
    EXPECT_GE(count_detections(0.03, prior), 270);
  }
}

}  // namespace
}  // namespace pooltune
