#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "search/size_search.hpp"

namespace pooltune::test {

/// Throughput by size; 0 is a size that fails.
using ThroughputFunction = std::function<double(int)>;

/// Rises at `slope` per thread and bends towards `ceiling`, the more sharply the higher `sharpness` is.
inline ThroughputFunction make_saturating_curve(double slope, double ceiling, double sharpness = 12) {
  return [=](int size) { return ceiling / std::pow(1 + std::pow(ceiling / (slope * size), sharpness), 1 / sharpness); };
}

/// The Universal Scalability Law, with its peak at `peak_size`.
inline ThroughputFunction make_usl_curve(double slope, double sigma, double peak_size) {
  const double kappa = (1 - sigma) / (peak_size * peak_size);
  return [=](int size) { return slope * size / (1 + sigma * (size - 1) + kappa * size * (size - 1)); };
}

inline const std::vector<std::string> curve_kinds{"saturating", "USL", "steps", "two plateaus", "cliff"};

/// A curve of one kind, with a scale from 3 to 100 threads.
inline ThroughputFunction draw_curve(const std::string& kind, std::mt19937& random) {
  const auto draw_between = [&](double low, double high) {
    return low * std::pow(high / low, std::uniform_real_distribution()(random));
  };
  const double scale = draw_between(3, 100);
  if (kind == "saturating") return make_saturating_curve(100, 100 * scale, draw_between(2, 30));
  if (kind == "USL") return make_usl_curve(100, draw_between(0.05, 2) / (scale + 3), scale);
  if (kind == "steps") return [job_count = std::round(scale)](int size) { return 1000 / std::ceil(job_count / size); };
  if (kind == "two plateaus") {
    return [first = scale / 2 + 1, pause = draw_between(1.5, 3.5), gain = draw_between(0.2, 1.5)](int size) {
      return 100 * (std::min<double>(size, first) + gain * std::clamp(size - pause * first, 0.0, first));
    };
  }
  // Throughput rises to the edge, or levels off before it, and then collapses or fails.
  return
      [scale, edge = scale * draw_between(0.8, 2), floor = random() % 3 == 0 ? 0 : draw_between(0.1, 0.7)](int size) {
        return 100 * std::min({static_cast<double>(size), scale, std::floor(edge)}) * (size > edge ? floor : 1);
      };
}

/// What multiplies the throughput of successive runs.
struct Disturbance {
  double noise = 0;         ///< the standard deviation, as a fraction
  double drift = 0;         ///< per run, for the first 150
  double level_shift = 1;   ///< from a random run on
  double outlier_rate = 0;  ///< of runs that lose 20% to 60%
  bool has_slow_start = false;
  bool has_transient_failure = false;
};

inline const std::vector<std::pair<std::string, Disturbance>> disturbances{
    {"no noise", {}},
    {"2% noise", {.noise = 0.02}},
    {"5% noise", {.noise = 0.05}},
    {"drift up", {.noise = 0.02, .drift = 0.005}},
    {"drift down", {.noise = 0.02, .drift = -0.005}},
    {"level shift", {.noise = 0.02, .level_shift = 0.7}},
    {"10% outliers", {.noise = 0.02, .outlier_rate = 0.1}},
    {"slow start", {.noise = 0.02, .has_slow_start = true}},
    {"transient failure", {.noise = 0.02, .has_transient_failure = true}}};

/// A target that is a function of size, with seeded disturbances, and the truth about it.
class SimulatedCurve {
 public:
  static constexpr int default_max_size = 1024;

  explicit SimulatedCurve(ThroughputFunction throughput, Disturbance disturbance = {}, unsigned seed = 1,
                          int max_size = default_max_size)
      : throughput_(std::move(throughput)), disturbance_(disturbance), random_(seed), seed_(seed), max_size_(max_size) {
    event_run_ = 2 + static_cast<int>(random_() % 30);
    if (random_() % 2 == 0) disturbance_.level_shift = 1 / disturbance_.level_shift;
    for (int size = 1; size <= max_size; ++size) peak_ = std::max(peak_, throughput_(size));
    while (get_share(knee_) < 0.95) ++knee_;
  }

  double get_share(int size) const { return throughput_(size) / peak_; }
  int get_run_count() const { return run_count_; }
  bool is_right_size(int size) const { return get_share(size) >= 0.95 && size <= 1.25 * knee_ + 1; }

  /// It reaches 92%, and no size that would make it oversized reaches 98%.
  bool is_within_tolerance(int size) const {
    for (int smaller = 1; 1.25 * smaller + 1 < size; ++smaller) {
      if (get_share(smaller) >= 0.98) return false;
    }
    return get_share(size) >= 0.92;
  }

  MeasurementData run_size(int size) {
    // The experiment retries a failure, so a transient one costs a run and reaches no search.
    if (++run_count_ == event_run_ && disturbance_.has_transient_failure) ++run_count_;
    if (throughput_(size) <= 0) return {.configuration = {size}, .failure = Failure{.message = "it crashed"}};
    double factor = std::exp(disturbance_.noise * std::normal_distribution()(random_) +
                             disturbance_.drift * std::min(run_count_, 150));
    if (run_count_ >= event_run_) factor *= disturbance_.level_shift;
    if (std::bernoulli_distribution(disturbance_.outlier_rate)(random_))
      factor *= std::uniform_real_distribution(0.4, 0.8)(random_);
    if (disturbance_.has_slow_start) factor *= 1 - 0.6 * std::exp(-run_count_ / 4.0);
    return {.configuration = {size}, .throughput = throughput_(size) * factor};
  }

  search::SearchSpace make_space() const { return {.max_size = max_size_, .initial_size = 3}; }

  /// As for a command: nothing but throughput is known.
  Recommendation run_search(const search::SearchSpace& space) {
    return search::search_size(space, search::PeakThroughput({2, 2}), {}, seed_,
                               [&](int size, int) { return Measurement(run_size(size)); })
        .recommendation;
  }

 private:
  ThroughputFunction throughput_;
  Disturbance disturbance_;
  std::mt19937 random_;
  unsigned seed_;
  int max_size_;
  int event_run_ = 0;
  int run_count_ = 0;
  double peak_ = 0;
  int knee_ = 1;
};

struct SimulationTotals {
  void add_search(SimulatedCurve& curve) {
    const auto recommendation = curve.run_search(curve.make_space());
    const bool is_verified = recommendation.size && !recommendation.unverified;
    verified_count += is_verified ? 1 : 0;
    right_count += is_verified && curve.is_right_size(*recommendation.size) ? 1 : 0;
    outside_count += is_verified && !curve.is_within_tolerance(*recommendation.size) ? 1 : 0;
    run_counts.push_back(curve.get_run_count());
  }

  int verified_count = 0;
  int right_count = 0;    ///< and verified
  int outside_count = 0;  ///< verified, but outside the tolerance
  std::vector<double> run_counts;
};

}  // namespace pooltune::test
