#include "domain/parameter.hpp"

#include <algorithm>

#include "base/units.hpp"

namespace pooltune {
namespace {

/// The value of `--workers` or `-w`, whether it is attached or the next argument.
std::string_view find_workers_argument(std::span<const std::string> command) {
  for (std::size_t index = 0; index < command.size(); ++index) {
    const std::string_view argument = command[index];
    if (argument == "--workers" || argument == "-w")
      return index + 1 < command.size() ? command[index + 1] : std::string_view();
    for (const std::string_view prefix : {"--workers=", "-w=", "-w"}) {
      if (argument.starts_with(prefix)) return argument.substr(prefix.size());
    }
  }
  return {};
}

}  // namespace

Parameter make_parameter(std::string name, int value) {
  const auto role = name == "workers"       ? ParameterRole::processes
                    : name == "connections" ? ParameterRole::connections
                                            : ParameterRole::other;
  return {std::move(name), role, value};
}

std::optional<int> find_value(std::span<const Parameter> parameters, ParameterRole role) {
  const auto found = std::ranges::find(parameters, role, &Parameter::role);
  return found == parameters.end() ? std::nullopt : std::optional(found->value);
}

CommandRoles infer_command_roles(std::span<const std::string> command) {
  if (std::ranges::any_of(command, [](const auto& word) { return word.find("pgbench") != std::string::npos; }))
    return {ParameterRole::connections};
  const auto workers = find_workers_argument(command);
  if (workers == "{n}") return {ParameterRole::processes};
  const auto count = to_number(workers);
  if (count >= 1 && count <= 100'000) return {ParameterRole::threads, static_cast<int>(*count)};
  return {};
}

}  // namespace pooltune
