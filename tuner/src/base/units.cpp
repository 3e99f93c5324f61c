#include "base/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/errors.hpp"
#include "pool/settings.hpp"

namespace pooltune {
namespace {

std::pair<double, std::string_view> scale_to_unit(Seconds time) {
  constexpr double rounding_threshold = 0.9995;
  const double seconds = time.count();
  if (std::abs(seconds) >= rounding_threshold || seconds == 0) return {seconds, "s"};
  if (std::abs(seconds) >= rounding_threshold * 1e-3) return {seconds * 1e3, "ms"};
  if (std::abs(seconds) >= rounding_threshold * 1e-6) return {seconds * 1e6, "us"};
  return {seconds * 1e9, "ns"};
}

}  // namespace

std::optional<Seconds> read_cpu_clock(clockid_t clock) {
  timespec time{};
  if (clock_gettime(clock, &time) != 0) return std::nullopt;
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

std::optional<double> to_number(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

Seconds parse_time(std::string_view text) {
  const Seconds time = rethrow_as_input_error([&] { return pool::parse_duration(text); });
  if (time > std::chrono::hours(24)) throw InputError("a time can be at most 24h");
  return time;
}

Seconds parse_positive_time(std::string_view text) {
  const auto time = parse_time(text);
  if (time <= Seconds::zero()) throw InputError("the time must be above 0");
  return time;
}

double parse_positive(std::string_view text) {
  const auto number = to_number(text);
  if (!number || *number <= 0) throw InputError("expected a number above 0, such as 2 or 0.5");
  return *number;
}

double parse_rate(std::string_view text) {
  double scale = 1;
  for (const auto& [suffix, factor] : std::initializer_list<std::pair<std::string_view, double>>{
           {"/s", 1}, {"/min", 1 / 60.0}, {"/h", 1 / 3600.0}, {"k", 1e3}, {"M", 1e6}}) {
    if (!text.ends_with(suffix)) continue;
    text.remove_suffix(suffix.size());
    scale *= factor;
  }
  const double rate = to_number(text).value_or(0) * scale;
  if (rate < 1e-3 || rate > 1e8) throw InputError("expected a rate such as 800/s, from 0.001/s to 100M/s");
  return rate;
}

double parse_fraction(std::string_view text) {
  const bool percent = text.ends_with('%');
  const auto number = to_number(text.substr(0, text.size() - (percent ? 1 : 0)));
  if (!number || *number < 0) throw InputError("expected a percentage, such as 80%");
  if (!percent && *number > 1) throw InputError(fmt::format("write {}% if that is a percentage", text));
  return percent ? *number / 100 : *number;
}

int parse_integer(std::string_view text, int min_value, int max_value) {
  const auto number = to_number(text);
  if (!number || *number != std::floor(*number) || *number < min_value || *number > max_value) {
    throw InputError(fmt::format("expected a whole number from {} to {}", min_value, format_number(max_value)));
  }
  return static_cast<int>(*number);
}

std::string format_number(double value) {
  if (!std::isfinite(value)) return "-";
  const int magnitude = value == 0 ? 2 : static_cast<int>(std::floor(std::log10(std::abs(value))));
  auto text = fmt::format("{:.{}f}", value, std::max(0, 2 - magnitude));
  if (text.find('.') != std::string::npos) {
    text.erase(text.find_last_not_of('0') + 1);
    if (text.back() == '.') text.pop_back();
  }
  const std::size_t first_digit = value < 0 ? 1 : 0;
  for (auto end = std::min(text.find('.'), text.size()); end > first_digit + 3;) text.insert(end -= 3, ",");
  return text;
}

std::string format_time(Seconds time) {
  const auto [value, unit] = scale_to_unit(time);
  return value == 0 ? "0" : fmt::format("{} {}", format_number(value), unit);
}

std::string format_time_argument(Seconds time) {
  const auto [value, unit] = scale_to_unit(time);
  return value == 0 ? "0" : fmt::format("{:.6g}{}", value, unit);
}

std::string format_percent(double fraction) {
  const double percent = fraction * 100;
  return std::abs(percent) < 9.95 && percent != 0 ? fmt::format("{:.2g}%", std::round(percent * 100) / 100)
                                                  : fmt::format("{:.0f}%", percent);
}

std::string format_bytes(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{} {}", format_number(bytes), units[unit]);
}

std::string format_count(double count, std::string_view noun) {
  const auto number = format_number(count);
  return fmt::format("{} {}{}", number, noun, number == "1" ? "" : "s");
}

}  // namespace pooltune
