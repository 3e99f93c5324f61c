#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "compare/results.hpp"
#include "compare/verdicts.hpp"
#include "record/record.hpp"

namespace pooltune::compare {

/// Runs one side in a new process. `names` lists the benchmarks that are still undecided, and is empty for all.
/// Returns nullopt when the comparison must stop.
using RunSide = std::function<std::optional<Results>(bool is_new, const std::vector<std::string>& names)>;

/// Runs the sides in pairs, each in random order, until every verdict is decided or `run_side` stops. Fills in the
/// record's comparisons and notes. Throws MeasurementError if no pair finished.
void compare_in_pairs(const RunSide& run_side, const Gates& gates, Record& record);

}  // namespace pooltune::compare
