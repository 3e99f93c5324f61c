#pragma once

#include <optional>

#include "base/enum_names.hpp"
#include "base/units.hpp"
#include "domain/latency.hpp"
#include "domain/measurement.hpp"
#include "stats/histogram.hpp"

namespace pooltune::model {

/// Absent for an empty histogram.
inline std::optional<Latency> summarize_latency(const stats::Histogram& histogram) {
  if (histogram.get_count() == 0) return std::nullopt;
  Latency latency;
  for (const auto& statistic : latency_statistics)
    latency.*statistic.member = histogram.compute_quantile(statistic.fraction);
  latency.mean = histogram.get_mean();
  latency.max = histogram.get_max();
  return latency;
}

/// The latencies of one thread's tasks, or of all threads' once merged.
struct LatencyHistograms {
  void add(Clock::time_point submitted_at, Clock::time_point started_at, Clock::time_point ended_at) {
    total.add(ended_at - submitted_at);
    queue.add(started_at - submitted_at);
    run.add(ended_at - started_at);
  }

  void merge(const LatencyHistograms& other) {
    total.merge(other.total);
    queue.merge(other.queue);
    run.merge(other.run);
  }

  LatencyBreakdown summarize_latencies() const {
    LatencyBreakdown breakdown{summarize_latency(total), summarize_latency(queue), summarize_latency(run)};
    for (const auto& statistic : latency_statistics) {
      if (total.get_count() < statistic.min_sample_count) {
        breakdown.undersampled_percentiles.emplace_back(to_name(statistic.name));
      }
    }
    return breakdown;
  }

  stats::Histogram total;
  stats::Histogram queue;
  stats::Histogram run;
};

}  // namespace pooltune::model
