#include "domain/labels.hpp"

#include <fmt/format.h>

#include <optional>
#include <vector>

#include "base/enum_names.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/goal.hpp"

namespace pooltune {

std::string format_size(const Configuration& configuration) {
  if (configuration.size == 0) return "-";
  std::string parameter_values;
  for (const auto& parameter : configuration.parameters) parameter_values += fmt::format("{} x ", parameter.value);
  const bool grows = configuration.core && *configuration.core != configuration.size;
  return parameter_values + (grows ? std::to_string(*configuration.core) + ":" : "") +
         std::to_string(configuration.size);
}

std::string format_label(const Configuration& configuration) {
  std::vector<std::string> parts;
  if (configuration.size > 0)
    parts.push_back(format_size(configuration) + (configuration.size == 1 ? " thread" : " threads"));
  for (const auto& part : {configuration.queue, configuration.policy}) {
    if (part) parts.push_back(*part);
  }
  if (configuration.growth == "threads-first") parts.push_back(*configuration.growth);
  if (configuration.pinned) parts.emplace_back("pinned");
  if (configuration.layout != Layout::one_pool) parts.emplace_back(to_name(configuration.layout));
  if (const auto& load = configuration.load) {
    parts.push_back(format_number(load->rate) + "/s");
    if (load->arrivals != Arrivals::poisson) parts.emplace_back(to_name(load->arrivals));
  }
  return join(parts, ", ");
}

std::string format_label(const Goal& goal) {
  const auto rate = format_number(goal.load.rate) + "/s";
  return goal.limit ? fmt::format("{} under {} at {}", to_name(goal.percentile), format_time(*goal.limit), rate) : rate;
}

std::string format_queue(std::optional<int> capacity) {
  if (!capacity) return "unbounded";
  return *capacity == 0 ? "synchronous" : "bounded:" + std::to_string(*capacity);
}

}  // namespace pooltune
