#pragma once

#include <string_view>
#include <vector>

#include "domain/prediction.hpp"
#include "record/record.hpp"

namespace pooltune {

/// Reads a table of concurrency and throughput as a spreadsheet saves it: with commas, semicolons, tabs or spaces
/// between cells, title and blank rows, quotes, and decimal commas. Throws InputError, with the line number.
std::vector<FitPoint> parse_throughput_csv(std::string_view text);

/// The saturated, fixed-size trials of a run's first workload and variant.
std::vector<FitPoint> extract_fit_points(const Record& record);

}  // namespace pooltune
