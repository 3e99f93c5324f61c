#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"

namespace pooltune {

/// A PCRE2 pattern, applied to bytes. Matching is bounded in backtracking, memory and time. Not thread-safe.
class Regex {
 public:
  /// The whole match, then each capture group. The views point into the subject; an unset group has no data.
  using Match = std::vector<std::string_view>;

  /// Throws InputError for an invalid pattern.
  explicit Regex(const std::string& pattern);

  /// The first match that starts at or after `offset`, or an empty vector. Throws InputError at the match limit,
  /// DeadlineExceeded at `deadline`, and Interrupted if there is a deadline and the interrupt flag is set.
  Match find(std::string_view subject, std::size_t offset = 0,
             Clock::time_point deadline = Clock::time_point::max()) const;

  bool matches(std::string_view subject) const { return !find(subject).empty(); }

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

/// The offset of `part`, which points into `text`.
inline std::size_t get_offset(std::string_view text, std::string_view part) {
  return static_cast<std::size_t>(part.data() - text.data());
}

}  // namespace pooltune
