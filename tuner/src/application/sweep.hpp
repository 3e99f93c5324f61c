#pragma once

#include "application/progress.hpp"
#include "application/record_builder.hpp"
#include "application/sweep_grid.hpp"
#include "workload/workload.hpp"

namespace pooltune::application {

/// Runs the grid in rounds, each in a new random order, so that drift in the machine's speed favours no configuration.
/// Throws InputError before measuring anything if no combination is valid.
void run_sweep(const workload::Workload& workload, const SweepGrid& grid, const SearchOptions& options,
               RecordBuilder& builder, Progress& progress);

}  // namespace pooltune::application
