#pragma once

// Parsing and formatting of quantities. Parsers throw InputError with the cause; the caller names the option.

#include <chrono>
#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

namespace pooltune {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

inline Clock::duration to_ticks(Seconds span) { return std::chrono::duration_cast<Clock::duration>(span); }

/// The reading of a process's or a thread's CPU clock. Absent once that has ended.
std::optional<Seconds> read_cpu_clock(clockid_t clock);

/// The whole text as a finite number, whatever the locale.
std::optional<double> to_number(std::string_view text);

Seconds parse_time(std::string_view text);
Seconds parse_positive_time(std::string_view text);
double parse_positive(std::string_view text);
/// A rate per second: `800/s`, `800`, `20k/s`, `1M/s`, `600/min` or `90/h`.
double parse_rate(std::string_view text);
/// `80%` or `0.8`.
double parse_fraction(std::string_view text);
int parse_integer(std::string_view text, int min_value, int max_value);

/// Three significant digits, with thousands separated and no exponent: `0.25`, `8.62`, `1,920`.
std::string format_number(double value);
std::string format_time(Seconds time);
std::string format_percent(double fraction);
std::string format_bytes(double bytes);
/// `1 thread`, `0.5 CPUs`.
std::string format_count(double count, std::string_view noun);
/// A time in command-line syntax: `1.5ms`.
std::string format_time_argument(Seconds time);

}  // namespace pooltune
