#include "record/migration.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace pooltune {

void migrate_record(const Json& json, Record& record) {
  if (record.command != "tune") return;
  const auto roles = infer_command_roles({std::ranges::find(record.command_line, "--"), record.command_line.end()});
  for (std::size_t index = 0; index < record.recommendations.size(); ++index) {
    if (json.at("recommendations").at(index).contains("size_role")) continue;
    auto& recommendation = record.recommendations[index];
    recommendation.fixed_process_count = roles.fixed_process_count;
    if (recommendation.size_role == ParameterRole::threads && roles.size_role == ParameterRole::processes)
      recommendation.size_role = roles.size_role;
  }
}

}  // namespace pooltune
