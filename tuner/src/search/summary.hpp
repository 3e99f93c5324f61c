#pragma once

#include <span>
#include <vector>

#include "domain/measurement.hpp"

namespace pooltune::search {

/// Merges the repeats of each workload and configuration. Workloads keep their order, and configurations are sorted.
///
/// Retried failures and disturbed runs are excluded where another run exists. Throughput is the mean, with the larger
/// of the uncertainty within runs and that between them. Counts are summed, and every other figure is the median. A
/// configuration that failed in every attempt of some trial has failed.
std::vector<Measurement> summarize_trials(std::span<const Measurement> trials);

/// The trials of a search, with each round's level removed from their throughput and score. Sizes that ran at different
/// times are then comparable, although the machine's speed drifted.
std::vector<Measurement> remove_round_levels(std::span<const Measurement> trials);

}  // namespace pooltune::search
