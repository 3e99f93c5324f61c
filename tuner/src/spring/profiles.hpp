#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pooltune::spring {

/// Whether an `on-profile` value matches. It is a list of expressions of names, `!`, `&`, `|` and parentheses.
/// Throws InputError if it is malformed.
bool matches_profiles(std::string_view expression, const std::vector<std::string>& active_profiles);

}  // namespace pooltune::spring
