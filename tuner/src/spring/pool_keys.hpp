// The property keys that configure each pool.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "base/enum_names.hpp"
#include "record/audit.hpp"
#include "spring/environment.hpp"
#include "spring/property.hpp"

namespace pooltune::spring {

enum class Field { core, max, queue, keep_alive, core_timeout };

/// The JSON keys of a ConfiguredPool.
constexpr auto get_enum_names(Field) {
  using enum Field;
  return std::to_array<EnumName<Field>>({{core, "core"},
                                         {max, "max"},
                                         {queue, "queue_capacity"},
                                         {keep_alive, "keep_alive_seconds"},
                                         {core_timeout, "core_timeout"}});
}

/// How a number without a unit is read.
enum class TimeUnit { spring, milliseconds, seconds, unknown };

struct Key {
  std::string name;
  std::string default_value{};  ///< empty if there is no default, or the default is unbounded
  TimeUnit unit = TimeUnit::spring;
};

struct PoolKeys {
  std::string prefix;
  PoolKind kind;
  std::map<Field, Key> keys;
};

/// Spring Boot's own pools, then each executor that has keys like `corePoolSize` under a prefix of the application's.
std::vector<PoolKeys> find_pool_keys(const Environment& environment);

/// A key that looks like a setting of one of Spring Boot's pools, and that Spring Boot 3 does not read.
struct IgnoredKey {
  std::string prefix;
  Property property;
  std::string replacement;  ///< the valid key that it resembles, or empty
};
std::vector<IgnoredKey> find_ignored_keys(const Environment& environment);

}  // namespace pooltune::spring
