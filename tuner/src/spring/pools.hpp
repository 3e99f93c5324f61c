#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "record/audit.hpp"
#include "spring/environment.hpp"
#include "spring/pool_keys.hpp"
#include "spring/property.hpp"

namespace pooltune::spring {

/// A pool, and the keys that set it.
struct PoolSettings {
  /// The field has a value or is known to be unbounded.
  bool is_known(Field field) const;
  bool is_unbounded(Field field) const;
  /// It grows past its core size only when its queue is full, as the JDK's executor does.
  bool is_queue_first() const { return pool.kind == PoolKind::task_execution || pool.kind == PoolKind::custom; }
  /// The maximum number of threads that the pool can start. Absent if that is unknown or unbounded.
  std::optional<int> get_reachable_thread_count() const;
  /// A finding at the line of the first of `fields` that the file sets.
  Finding make_finding(std::string rule, Severity severity, std::initializer_list<Field> fields, std::string message,
                       std::string fix) const;
  /// The field's key, to name in a fix.
  std::string get_key_name(Field field) const;

  ConfiguredPool pool;
  std::map<Field, Key> keys{};
  std::map<Field, Property> sources{};
};

/// The pools that the settings configure. Invalid values, and values with an unintended unit, are added to `findings`.
std::vector<PoolSettings> read_pool_settings(const Environment& environment, std::vector<Finding>& findings);

}  // namespace pooltune::spring
