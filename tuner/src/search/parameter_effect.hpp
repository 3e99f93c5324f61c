#pragma once

#include <span>

#include "domain/measurement.hpp"

namespace pooltune::search {

/// Whether the trials of a command show that its size changed the work. A size is evidence only if it took effect: a
/// command that ignores `{n}`, or whose first run left nothing for the others to do, is equally fast at every size.
///
/// `trials` are in the order that they ran, warm-up runs included. The first is ignored if `starts_with_first_run`.
/// With fewer than two sizes it returns true.
bool has_parameter_effect(std::span<const Measurement> trials, bool starts_with_first_run = true);

}  // namespace pooltune::search
