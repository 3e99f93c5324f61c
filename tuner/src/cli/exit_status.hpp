#pragma once

#include "record/record.hpp"

namespace pooltune::cli {

enum class ExitStatus { done = 0, check_failed = 1, bad_input = 2, inconclusive = 3, interrupted = 130 };

/// The run was not interrupted, and found a size or showed that none meets its goal.
bool has_result(const Record& record);

/// The status for a record's recommendations. `check` is `--check`.
ExitStatus get_sizing_status(const Record& record, bool check);

}  // namespace pooltune::cli
