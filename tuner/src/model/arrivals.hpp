#pragma once

#include <cmath>
#include <cstdint>

#include "base/units.hpp"
#include "domain/configuration.hpp"
#include "stats/random.hpp"

namespace pooltune::model {

/// A burst has this many times the mean rate.
inline constexpr double burst_factor = 3;

/// Seeded arrival times, counted from the start of a window. The first ones come before it, as a warm-up.
class ArrivalTimes {
 public:
  ArrivalTimes(Load load, Seconds warm_up, std::uint64_t seed)
      : load_(load), stationary_time_(-warm_up.count()), random_(seed) {}

  Seconds generate_arrival() {
    stationary_time_ += (load_.arrivals == Arrivals::constant ? 1 : -std::log1p(-random_.draw_uniform())) / load_.rate;
    if (load_.arrivals != Arrivals::bursty || stationary_time_ < 0) return Seconds(stationary_time_);
    // Compresses the first 60% of each second's arrivals into its first 20%.
    constexpr double burst_duration = 0.2;
    constexpr double burst_share = burst_duration * burst_factor;
    const double second = std::floor(stationary_time_);
    const double offset = stationary_time_ - second;
    return Seconds(second + (offset < burst_share
                                 ? offset / burst_factor
                                 : burst_duration + (offset - burst_share) * (1 - burst_duration) / (1 - burst_share)));
  }

 private:
  Load load_;
  double stationary_time_;  ///< of the last arrival, before the burst transformation
  stats::Random random_;
};

/// A pool that rejects or discards more than this fraction of its tasks is overloaded.
inline constexpr double max_shed_fraction = 0.01;

}  // namespace pooltune::model
