#include "spring/durations.hpp"

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/text.hpp"
#include "base/units.hpp"

namespace pooltune::spring {
namespace {

std::optional<Seconds> parse_iso_duration(std::string_view text) {
  Seconds total{};
  bool is_in_time_part = false;
  bool has_component = false;
  while (!text.empty()) {
    if (text.starts_with('t') && !std::exchange(is_in_time_part, true)) text.remove_prefix(1);
    const auto end = text.find_first_of(is_in_time_part ? "hms" : "d");
    const auto number = end == std::string_view::npos ? std::nullopt
                        : text[end] == 's'            ? to_number(text.substr(0, end))
                                                      : parse_java_integer(text.substr(0, end));
    if (!number) return std::nullopt;
    total += Seconds(*number * (text[end] == 'd' ? 86400 : text[end] == 'h' ? 3600 : text[end] == 'm' ? 60 : 1));
    text.remove_prefix(end + 1);
    has_component = true;
  }
  return has_component ? std::optional(total) : std::nullopt;
}

}  // namespace

std::optional<double> parse_java_integer(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  return text.find_first_not_of("0123456789", text.starts_with('-') ? 1 : 0) == std::string_view::npos ? to_number(text)
                                                                                                       : std::nullopt;
}

std::optional<Seconds> parse_spring_duration(std::string_view text) {
  const auto lower_case = to_lower_case(text);
  if (lower_case.starts_with('p')) return parse_iso_duration(std::string_view(lower_case).substr(1));
  const auto unit = lower_case.substr(lower_case.find_last_of("0123456789") + 1);
  const auto number = parse_java_integer(text.substr(0, text.size() - unit.size()));
  const std::map<std::string, double> nanoseconds_per_unit{{"ns", 1},  {"us", 1e3}, {"ms", 1e6},   {"", 1e6},
                                                           {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}, {"d", 86400e9}};
  if (!number || !nanoseconds_per_unit.contains(unit)) return std::nullopt;
  return Seconds(*number * nanoseconds_per_unit.at(unit) / 1e9);
}

}  // namespace pooltune::spring
