#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/enum_names.hpp"

namespace pooltune {

/// What a parameter counts. Reports and emitted settings depend on the role, never on the name.
enum class ParameterRole { threads, processes, connections, other };

constexpr auto get_enum_names(ParameterRole) {
  using enum ParameterRole;
  return std::to_array<EnumName<ParameterRole>>(
      {{threads, "threads"}, {processes, "processes"}, {connections, "connections"}, {other, "other"}});
}

/// The parameter that every configuration has. Its value is the configuration's `size`.
inline constexpr std::string_view size_parameter = "n";

/// A setting of the target. In a tuned command, `{name}` is replaced by its value.
struct Parameter {
  auto operator<=>(const Parameter&) const = default;

  std::string name;
  ParameterRole role = ParameterRole::other;
  int value = 0;
};

/// The role follows from the name: `workers` counts processes, and `connections` database connections.
Parameter make_parameter(std::string name, int value);

/// The value of the first parameter that has `role`.
std::optional<int> find_value(std::span<const Parameter> parameters, ParameterRole role);

/// What the arguments of a tuned command say about its pool.
struct CommandRoles {
  ParameterRole size_role = ParameterRole::threads;
  std::optional<int> fixed_process_count{};  ///< the literal value of `--workers` or `-w`
};

CommandRoles infer_command_roles(std::span<const std::string> command);

}  // namespace pooltune
