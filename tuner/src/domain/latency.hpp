#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/enum_names.hpp"
#include "base/units.hpp"

namespace pooltune {

struct Latency {
  Seconds mean{};
  Seconds p50{};
  Seconds p90{};
  Seconds p95{};
  Seconds p99{};
  Seconds p999{};
  Seconds max{};
};

enum class Percentile { mean, p50, p90, p95, p99, p999, max };

constexpr auto get_enum_names(Percentile) {
  using enum Percentile;
  return std::to_array<EnumName<Percentile>>(
      {{mean, "mean"}, {p50, "p50"}, {p90, "p90"}, {p95, "p95"}, {p99, "p99"}, {p999, "p999"}, {max, "max"}});
}

struct LatencyStatistic {
  Percentile name;
  Seconds Latency::*member;
  double fraction;                 ///< of the samples that it exceeds; the mean counts as the median
  std::uint64_t min_sample_count;  ///< with fewer, under five samples exceed it
};

inline constexpr std::array<LatencyStatistic, 7> latency_statistics{{{Percentile::mean, &Latency::mean, 0.5, 10},
                                                                     {Percentile::p50, &Latency::p50, 0.5, 10},
                                                                     {Percentile::p90, &Latency::p90, 0.9, 50},
                                                                     {Percentile::p95, &Latency::p95, 0.95, 100},
                                                                     {Percentile::p99, &Latency::p99, 0.99, 500},
                                                                     {Percentile::p999, &Latency::p999, 0.999, 5000},
                                                                     {Percentile::max, &Latency::max, 1, 1}}};

}  // namespace pooltune
