#include "report/formatting.hpp"

#include <fmt/format.h>

#include <vector>

#include "base/text.hpp"
#include "base/units.hpp"

namespace pooltune::report {
namespace {

std::string format_role_count(int count, ParameterRole role) {
  const auto noun = get_role_noun(role);
  return fmt::format("{} {}", format_number(count), count == 1 ? noun.singular : noun.plural);
}

/// Uses the name where the role has no noun, or has the same noun as the size.
std::string format_parameter(const Parameter& parameter, ParameterRole size_role) {
  if (parameter.role == ParameterRole::other || parameter.role == size_role)
    return fmt::format("{} = {}", parameter.name, parameter.value);
  return format_role_count(parameter.value, parameter.role);
}

}  // namespace

std::string format_ratio(double ratio) { return ratio < 0.005 ? "0" : format_number(ratio); }

std::string format_byte_count(std::uint64_t bytes) { return format_bytes(static_cast<double>(bytes)); }

std::string describe_cpu_budget(const Topology& topology) {
  if (!topology.effective_cpus) return "N is unknown: neither the CPUs nor a quota are described.";
  const auto cpus = format_count(*topology.effective_cpus, "CPU");
  if (topology.cpu_quota == topology.effective_cpus) return fmt::format("N = {}, set by the cgroup quota.", cpus);
  return fmt::format("N = {}, the hardware threads allowed.", cpus);
}

std::string indent_lines(const std::string& text) {
  std::vector<std::string> lines;
  for (const auto line : split_lines(text)) lines.push_back("    " + replace_control_characters(line));
  return join(lines, "\n");
}

Noun get_role_noun(ParameterRole role) {
  switch (role) {
    case ParameterRole::threads:
      return {"thread", "threads"};
    case ParameterRole::processes:
      return {"process", "processes"};
    case ParameterRole::connections:
      return {"connection", "connections"};
    case ParameterRole::other:
      break;
  }
  return {"unit", "units"};
}

std::string format_recommended_size(const Recommendation& recommendation) {
  auto text = format_role_count(*recommendation.size, recommendation.size_role);
  if (const auto process_count = find_value(recommendation.parameters, ParameterRole::processes))
    text = fmt::format("{} with {} each", format_count(*process_count, "worker"), text);
  std::vector<std::string> other_parameters;
  for (const auto& parameter : recommendation.parameters) {
    if (parameter.role != ParameterRole::processes)
      other_parameters.push_back(format_parameter(parameter, recommendation.size_role));
  }
  for (const auto& parameter : other_parameters)
    text.append(&parameter == &other_parameters.back() ? " and " : ", ").append(parameter);
  return text;
}

std::string format_size_title(std::span<const Parameter> parameters, ParameterRole size_role) {
  std::string title;
  for (const auto& parameter : parameters)
    title.append(parameter.role == ParameterRole::processes ? "workers" : parameter.name).append(" x ");
  return title.append(get_role_noun(size_role).plural);
}

}  // namespace pooltune::report
