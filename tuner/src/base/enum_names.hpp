#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "base/text.hpp"

// An enumeration that appears in JSON or on the command line declares `get_enum_names(Enum)` beside itself. The table
// pairs each enumerator with its name, so reordering enumerators does not change the file format.
namespace pooltune {

template <class Enum>
struct EnumName {
  Enum value;
  std::string_view name;
};

template <class Enum>
std::string_view to_name(Enum value) {
  constexpr auto table = get_enum_names(Enum{});
  return table.at(std::ranges::find(table, value, &EnumName<Enum>::value) - table.begin()).name;
}

template <class Enum>
std::vector<std::string> list_enum_names() {
  std::vector<std::string> names;
  for (const auto& entry : get_enum_names(Enum{})) names.emplace_back(entry.name);
  return names;
}

/// Throws InputError, listing the valid names.
template <class Enum>
Enum parse_enum(std::string_view text) {
  for (const auto& entry : get_enum_names(Enum{})) {
    if (entry.name == text) return entry.value;
  }
  throw InputError("expected one of " + join(list_enum_names<Enum>(), ", "));
}

}  // namespace pooltune
