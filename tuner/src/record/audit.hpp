#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/enum_names.hpp"
#include "base/units.hpp"

namespace pooltune {

enum class PoolKind { task_execution, task_scheduling, tomcat, jetty, hikari, custom };

constexpr auto get_enum_names(PoolKind) {
  using enum PoolKind;
  return std::to_array<EnumName<PoolKind>>({{task_execution, "task-execution"},
                                            {task_scheduling, "task-scheduling"},
                                            {tomcat, "tomcat"},
                                            {jetty, "jetty"},
                                            {hikari, "hikari"},
                                            {custom, "custom"}});
}

/// A pool as a settings file describes it. A value is absent if it is unbounded, unknown or does not apply.
struct ConfiguredPool {
  std::string prefix;
  PoolKind kind = PoolKind::custom;
  std::optional<int> core;
  std::optional<int> max;
  std::optional<int> queue_capacity;
  std::optional<Seconds> keep_alive;
  std::optional<bool> core_timeout;
  std::vector<std::string> defaults;  ///< the fields that the file does not set
  std::vector<std::string> unbounded;
  std::vector<std::string> unresolved;  ///< those that it sets to something unknown
  std::string file;
  std::optional<int> line;
};

enum class Severity { error, warning, note };

constexpr auto get_enum_names(Severity) {
  using enum Severity;
  return std::to_array<EnumName<Severity>>({{error, "error"}, {warning, "warning"}, {note, "note"}});
}

struct Finding {
  std::string prefix;
  std::string rule;
  Severity severity = Severity::note;
  std::string file;
  std::optional<int> line;
  std::string message;  ///< the fault and its consequence
  std::string fix;
};

}  // namespace pooltune
