#pragma once

#include <vector>

#include "application/experiment.hpp"

namespace pooltune::application {

/// Runs the recommended configuration and each of `pools` under the same arrivals: the goal's, or else 90% of peak
/// throughput. If there are several, it then runs them together. The trials go into the record's `contrasts`.
void run_contrasts(Experiment& experiment, const Recommendation& recommendation,
                   const std::vector<Configuration>& pools);

}  // namespace pooltune::application
