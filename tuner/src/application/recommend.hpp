#pragma once

#include <vector>

#include "application/progress.hpp"
#include "application/record_builder.hpp"
#include "application/search_options.hpp"
#include "workload/workload.hpp"

namespace pooltune::application {

/// Sizes an in-process pool for each workload, within one time budget. It then runs each of `configured_pools` beside
/// the recommended configuration.
void run_recommend(const std::vector<workload::Workload>& workloads, const std::vector<Configuration>& configured_pools,
                   const SearchOptions& options, RecordBuilder& builder, Progress& progress);

}  // namespace pooltune::application
