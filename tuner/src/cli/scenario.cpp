#include "cli/scenario.hpp"

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "cli/goal_options.hpp"
#include "cli/workload_options.hpp"
#include "pool/settings.hpp"

namespace pooltune::cli {

Scenario parse_scenario(const std::string& text) {
  constexpr std::size_t max_pool_count = 64;
  struct Section {
    std::string name;
    ShapeOptions shape{};
    GoalOptions goal{};
  };
  std::vector<Section> sections;
  Scenario scenario;
  for (const auto& setting : parse_settings(text)) {
    Command keys;
    if (setting.section.empty()) {
      keys.add_option("--cpus", "N", "", scenario.cpus, parse_positive);
    } else {
      auto section = std::ranges::find(sections, setting.section, &Section::name);
      if (section == sections.end()) section = sections.insert(section, {setting.section});
      if (sections.size() > max_pool_count) throw InputError("more than 64 pools");
      section->shape.declare_options(keys);
      section->goal.declare_options(keys);
    }
    apply_setting(keys, setting);
  }

  if (sections.empty()) throw InputError("no pools: give each a section such as [orders], with cpu, wait and rate");

  for (const auto& section : sections) {
    if (!section.shape.get_shape()) throw InputError("[" + section.name + "] needs cpu or wait");
    scenario.pools.push_back({section.name, *section.shape.get_shape(), section.goal.get_goal()});
  }
  return scenario;
}

}  // namespace pooltune::cli
