#include "spring/pools.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "base/enum_names.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "record/audit.hpp"
#include "spring/durations.hpp"
#include "spring/environment.hpp"
#include "spring/pool_keys.hpp"

namespace pooltune::spring {
namespace {

constexpr int unbounded_value = std::numeric_limits<int>::max();  ///< Java's Integer.MAX_VALUE

class PoolReader {
 public:
  PoolReader(const PoolKeys& keys, std::vector<Finding>& findings) : findings_(findings) {
    settings.pool.prefix = keys.prefix;
    settings.pool.kind = keys.kind;
    settings.keys = keys.keys;
  }

  void read_fields(const Environment& environment) {
    auto& pool = settings.pool;
    for (const auto& [field, key] : settings.keys) {
      const auto property = key.name.empty() ? std::nullopt : environment.find_property(key.name);
      const auto text = property ? environment.resolve_value(*property) : "";
      if (text != "") settings.sources[field] = *property;
      if (text != "" && property->line > 0 && (!pool.line || property->line < pool.line))
        std::tie(pool.file, pool.line) = std::tie(property->file, property->line);
      if (!text) {
        record_unresolved_field(field, Severity::note, "unresolved",
                                "has an expression, or an undefined placeholder, so its value is unknown",
                                "if it is a variable, set it when you run the audit");
      } else if (text->empty() || selects_default(field, *text)) {
        if (pool.kind != PoolKind::custom) pool.defaults.emplace_back(to_name(field));
        if (!key.default_value.empty()) set_field(field, key.default_value);
      } else if (!set_field(field, *text)) {
        const bool is_type_known = pool.kind != PoolKind::custom;  // the application defines the types of custom keys
        const auto* expected_format = field == Field::core_timeout ? "true or false"
                                      : field != Field::keep_alive ? "an integer, 0 or more"
                                      : key.unit == TimeUnit::milliseconds
                                          ? "an integer number of milliseconds, with no unit"
                                          : "an integer with a unit, such as 90s";
        record_unresolved_field(
            field, is_type_known ? Severity::error : Severity::note, is_type_known ? "invalid-value" : "unresolved",
            is_type_known ? "has an invalid value, so the application fails to start"
                          : "has a value whose type or unit the file does not define, so it is unknown",
            fmt::format("write {}", expected_format));
      }
    }
    if (pool.kind == PoolKind::hikari && !settings.sources.contains(Field::core)) pool.core = pool.max;
  }

  PoolSettings settings;

 private:
  /// Tomcat and Jetty use their default for a value of 0 or less.
  bool selects_default(Field field, const std::string& text) const {
    const auto kind = settings.pool.kind;
    const bool is_size_field = field == Field::core || field == Field::max;
    return (kind == PoolKind::tomcat || (kind == PoolKind::jetty && is_size_field)) &&
           parse_java_integer(text).value_or(1) <= 0;
  }

  void record_unresolved_field(Field field, Severity severity, const char* rule, const char* problem,
                               const std::string& fix) {
    settings.pool.unresolved.emplace_back(to_name(field));
    findings_.push_back(settings.make_finding(rule, severity, {field},
                                              fmt::format("{} {}", settings.get_key_name(field), problem), fix));
  }

  bool set_field(Field field, const std::string& text) {
    auto& pool = settings.pool;
    if (field == Field::keep_alive) return set_keep_alive(text);
    if (field == Field::core_timeout) {
      constexpr std::array<std::string_view, 8> boolean_names{"true", "on", "yes", "1", "false", "off", "no", "0"};
      const auto index = std::ranges::find(boolean_names, to_lower_case(text)) - boolean_names.begin();
      if (index < 8) pool.core_timeout = index < 4;
      return index < 8;
    }
    const auto number = parse_java_integer(replace_all(text, "_", ""));
    if (!number || *number > unbounded_value || (*number < 0 && field != Field::queue)) return false;
    auto& target = field == Field::core ? pool.core : field == Field::max ? pool.max : pool.queue_capacity;
    if (*number < unbounded_value || field == Field::core) target = static_cast<int>(std::max(0.0, *number));
    return true;
  }

  bool set_keep_alive(const std::string& text) {
    const auto unit = settings.keys.at(Field::keep_alive).unit;
    const auto unitless_value = parse_java_integer(text);
    if (unitless_value ? unit == TimeUnit::unknown : unit == TimeUnit::milliseconds) return false;
    const auto keep_alive =
        unitless_value && unit == TimeUnit::seconds ? Seconds(*unitless_value) : parse_spring_duration(text);
    if (!keep_alive || keep_alive->count() < 0) return false;
    settings.pool.keep_alive = keep_alive;
    // A multiple of 1000 from 5000 up, such as 60000, is assumed to be intended as milliseconds.
    const bool is_unit_unintended = unitless_value && *unitless_value > 0 && unit != TimeUnit::seconds &&
                                    (*unitless_value < 5000 || std::fmod(*unitless_value, 1000) != 0) &&
                                    settings.pool.kind != PoolKind::custom;
    if (is_unit_unintended && (unit == TimeUnit::spring || *unitless_value < 10'000)) {
      findings_.push_back(settings.make_finding(
          "keep-alive-unit", Severity::error, {Field::keep_alive},
          fmt::format("{} has no unit, so it means {}: {}", settings.get_key_name(Field::keep_alive),
                      format_time(*keep_alive),
                      unit == TimeUnit::milliseconds ? "HikariCP ignores that, and uses 10 minutes"
                                                     : "idle threads exit almost immediately, and under 1 s a pool "
                                                       "with core thread timeout fails to start"),
          unit == TimeUnit::spring ? fmt::format("write {}s if you mean seconds", *unitless_value)
                                   : fmt::format("write {}000 if you mean seconds", *unitless_value)));
    }
    return true;
  }

  std::vector<Finding>& findings_;
};

}  // namespace

bool PoolSettings::is_known(Field field) const {
  const bool is_applicable = keys.contains(field) && (pool.kind != PoolKind::custom || sources.contains(field));
  return is_applicable && std::ranges::count(pool.unresolved, to_name(field)) == 0;
}

bool PoolSettings::is_unbounded(Field field) const {
  return is_known(field) && !(field == Field::max ? pool.max : pool.queue_capacity);
}

std::optional<int> PoolSettings::get_reachable_thread_count() const {
  if (pool.kind == PoolKind::task_scheduling || (is_queue_first() && is_unbounded(Field::queue))) return pool.core;
  return is_queue_first() && !is_known(Field::queue) ? std::nullopt : pool.max;
}

std::string PoolSettings::get_key_name(Field field) const {
  if (sources.contains(field)) return sources.at(field).key;
  return keys.contains(field) ? keys.at(field).name : std::string(to_name(field));
}

Finding PoolSettings::make_finding(std::string rule, Severity severity, std::initializer_list<Field> fields,
                                   std::string message, std::string fix) const {
  Finding finding{pool.prefix, std::move(rule), severity, pool.file, pool.line, std::move(message), std::move(fix)};
  const auto* field = std::ranges::find_if(
      fields, [&](Field candidate) { return sources.contains(candidate) && sources.at(candidate).line > 0; });
  if (field != fields.end())
    std::tie(finding.file, finding.line) = std::tie(sources.at(*field).file, sources.at(*field).line);
  return finding;
}

std::vector<PoolSettings> read_pool_settings(const Environment& environment, std::vector<Finding>& findings) {
  const auto ignored_keys = find_ignored_keys(environment);
  for (const auto& [prefix, property, replacement] : ignored_keys) {
    findings.push_back({prefix, "ignored-key", Severity::error, property.file, property.line,
                        "Spring Boot 3 ignores " + property.key + ", so the pool runs without it",
                        replacement.empty() ? "remove it, or correct its name" : "use " + replacement});
  }
  std::vector<PoolSettings> pools;
  for (const auto& keys : find_pool_keys(environment)) {
    PoolReader reader(keys, findings);
    reader.read_fields(environment);
    auto& pool = reader.settings.pool;
    const auto ignored_key = std::ranges::find(ignored_keys, keys.prefix, &IgnoredKey::prefix);
    if (ignored_key != ignored_keys.end() && !pool.line)
      std::tie(pool.file, pool.line) = std::tie(ignored_key->property.file, ignored_key->property.line);
    if (!reader.settings.sources.empty() || ignored_key != ignored_keys.end())
      pools.push_back(std::move(reader.settings));
  }
  return pools;
}

}  // namespace pooltune::spring
