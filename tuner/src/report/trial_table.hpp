#pragma once

#include <span>

#include "domain/latency.hpp"
#include "domain/measurement.hpp"
#include "domain/recommendation.hpp"
#include "record/record.hpp"
#include "report/document.hpp"

namespace pooltune::report {

/// One row for each of `trials`, which must not be empty. Columns that carry no information are omitted.
Table build_trial_table(std::span<const Measurement> trials, const Recommendation& recommendation,
                        const Record& record);
/// `trial` is open-loop, and has too few samples for `percentile`.
bool is_undersampled(const Measurement& trial, Percentile percentile);

}  // namespace pooltune::report
