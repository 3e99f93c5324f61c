#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/regex.hpp"
#include "base/units.hpp"

namespace pooltune::target {

/// Reads a program's score from its output, over all the runs of one search.
///
/// The pattern only locates the number. The whole numeral around the capture is read, with its digit grouping and its
/// unit, because programs change both as the value grows: `900`, then `1,050` or `1.05k`; `900us`, then `1.2ms`.
class MetricParser {
 public:
  /// Throws InputError for an invalid pattern.
  explicit MetricParser(const std::string& pattern) : pattern_(pattern) {}

  /// The number in the first group of the last match, or in the whole match if there is no group, converted to the unit
  /// of the first score. Absent if nothing matches. Throws InputError, quoting the text, if the number is ambiguous,
  /// out of range or inconsistent with an earlier one, or if the pattern is too slow; DeadlineExceeded; Interrupted.
  std::optional<double> parse_score(std::string_view output, Clock::time_point deadline = Clock::time_point::max());

 private:
  struct Observation {
    std::string text;
    double value = 0;
  };

  struct Unit {
    std::string name;
    bool is_attached = false;  ///< no space separates it from the numeral
  };

  std::optional<double> read_score(std::string_view line, const Regex::Match& match);
  double parse_numeral(std::string_view numeral);
  double convert_unit(const Unit& unit, std::string_view text);

  Regex pattern_;
  // Evidence on whether the mark in a numeral such as 1,050 or 1.050 groups digits or starts the fraction.
  std::optional<char> decimal_mark_;
  std::optional<Observation> assumed_grouping_;  ///< 1,050 was read as 1050
  std::optional<Observation> assumed_fraction_;  ///< 1.050 was read as 1.05
  std::optional<Observation> largest_integer_;
  std::optional<Unit> first_unit_;
  std::string first_text_;
};

}  // namespace pooltune::target
