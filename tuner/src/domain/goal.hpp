#pragma once

#include <algorithm>
#include <optional>

#include "domain/configuration.hpp"
#include "domain/latency.hpp"

namespace pooltune {

/// An arrival rate, and the latency limit at that rate.
struct Goal {
  const LatencyStatistic& get_statistic() const {
    return *std::ranges::find(latency_statistics, percentile, &LatencyStatistic::name);
  }
  Seconds select_latency(const Latency& latency) const { return latency.*get_statistic().member; }

  Load load{};
  Percentile percentile = Percentile::p99;
  std::optional<Seconds> limit{};
};

}  // namespace pooltune
