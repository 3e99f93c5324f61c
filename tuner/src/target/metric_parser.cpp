#include "target/metric_parser.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "base/errors.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"

namespace pooltune::target {
namespace {

using namespace std::chrono_literals;

constexpr Seconds max_match_time = 5s;  ///< for one run's output
/// Ratios and squares of scores in this range stay finite.
constexpr double min_score = 1e-30;
constexpr double max_score = 1e30;

[[noreturn]] void refuse_score(std::string_view text, std::string_view cause) {
  throw InputError(fmt::format("--metric: \"{}\" {}", text.substr(0, 80), cause));
}

/// The numeral that the capture holds, or is a part of. It extends beyond the capture only where the match ends
/// there too: a pattern that matches a delimiter has said where the number stops.
std::string_view find_numeral(std::string_view line, std::string_view whole_match, std::string_view capture) {
  // Digits with group separators or decimal marks between them. A plain space is handled by the caller.
  static thread_local const Regex numeral(
      R"((?:\d++(?:(?:[.,_']|\xC2\xA0|\xE2\x80[\x89\xAF])\d++)*+|(?<![\w.])\.\d++)(?:[eE][-+]?\d++)?)");
  constexpr std::size_t context_length = 64;
  const auto start = get_offset(line, capture);
  const auto end = start + capture.size();
  const auto first = capture.data() == whole_match.data() ? start - std::min(start, context_length) : start;
  const auto last = capture.end() == whole_match.end() ? end + context_length : end;
  const auto context = line.substr(first, last - first);
  for (auto match = numeral.find(context); !match.empty() && get_offset(line, match[0]) < end;) {
    if (get_offset(line, match[0]) + match[0].size() > start) return match[0];
    match = numeral.find(context, get_offset(context, match[0]) + match[0].size());
  }
  return {};
}

/// `1 050` may be one number or two columns, and `1m30s` or `1:30` has several fields. Returns the numeral, widened
/// over spaces if the capture is exactly such a number.
std::string_view resolve_adjacent_digits(std::string_view line, std::string_view whole_match, std::string_view capture,
                                         std::string_view numeral) {
  static thread_local const Regex spaced_number(R"(^\d{1,3}(?: \d{3})+(?:[.,]\d+)?$)");
  static thread_local const Regex spaced_pair(R"((?<![\w.,:])[1-9]\d{0,2}(?: \d{3})+(?!\d)(?:[.,]\d+)?)");
  static thread_local const Regex compound_time(
      R"((?<![\w.:])(?:0+[hm:])*+\K(?:\d+ ?(?:h|m|min) ?\d[\d.]* ?(?:m|min|s|sec)\b|\d+[hm]\d[\d.]*|\d+:\d\d[\d:.]*))");
  if (spaced_number.matches(trim(capture))) return trim(capture);
  const auto start = get_offset(line, numeral);
  const auto context = line.substr(start - std::min<std::size_t>(start, 24), numeral.size() + 48);
  for (const auto* regex : {&spaced_pair, &compound_time}) {
    for (auto match = regex->find(context); !match.empty();
         match = regex->find(context, get_offset(context, match[0]) + match[0].size())) {
      const bool overlaps = match[0].begin() < numeral.end() && numeral.begin() < match[0].end();
      const bool open_left =
          match[0].begin() < numeral.begin() && (capture.begin() == whole_match.begin() || regex == &compound_time);
      const bool open_right =
          match[0].end() > numeral.end() &&
          (capture.end() == whole_match.end() || capture.end() > numeral.end() || regex == &compound_time) &&
          (regex != &compound_time ||
           match[0].substr(get_offset(match[0], numeral) + numeral.size()).find_first_of("0123456789") !=
               std::string_view::npos);
      if (!overlaps || !(open_left || open_right)) continue;
      refuse_score(match[0], regex == &compound_time
                                 ? "is a time in several fields; print it as one number"
                                 : "may be one number or several; capture all of it, or match the fields around it");
    }
  }
  return numeral;
}

std::string remove_colour_codes(std::string_view text) {
  std::string plain;
  for (auto start = text.find("\033["); start != text.npos; start = text.find("\033[")) {
    plain += text.substr(0, start);
    text.remove_prefix(std::min(text.size() - 1, text.find_first_not_of("0123456789;?", start + 2)) + 1);
  }
  return plain.append(text);
}

struct ScaledUnit {
  std::string base;
  double scale = 1;
};

/// `ms` is 0.001 of `s`, `KiB` 1024 of `B`, and `k` 1000 of nothing.
ScaledUnit split_unit_prefix(const std::string& unit) {
  using Entry = std::pair<std::string_view, double>;
  if (const auto slash = unit.find('/'); slash != std::string::npos) {
    const auto numerator = split_unit_prefix(unit.substr(0, slash));
    const auto denominator = split_unit_prefix(unit.substr(slash + 1));
    return {numerator.base + "/" + denominator.base, numerator.scale / denominator.scale};
  }
  for (const auto& [name, scale] :
       std::initializer_list<Entry>{{"thousand", 1e3}, {"million", 1e6}, {"billion", 1e9}}) {
    if (unit == name) return {"", scale};
  }
  for (const auto& [name, scale] : std::initializer_list<Entry>{{"ns", 1e-9},
                                                                {"nsec", 1e-9},
                                                                {"us", 1e-6},
                                                                {"usec", 1e-6},
                                                                {"\u00B5s", 1e-6},
                                                                {"\u03BCs", 1e-6},
                                                                {"ms", 1e-3},
                                                                {"msec", 1e-3},
                                                                {"s", 1},
                                                                {"sec", 1},
                                                                {"secs", 1},
                                                                {"second", 1},
                                                                {"seconds", 1},
                                                                {"milliseconds", 1e-3},
                                                                {"microseconds", 1e-6},
                                                                {"nanoseconds", 1e-9},
                                                                {"m", 60},
                                                                {"min", 60},
                                                                {"minute", 60},
                                                                {"minutes", 60},
                                                                {"h", 3600}}) {
    if (unit == name) return {"s", scale};
  }
  for (const auto& [prefix, scale] : std::initializer_list<Entry>{{"Ki", 0x1p10},
                                                                  {"Mi", 0x1p20},
                                                                  {"Gi", 0x1p30},
                                                                  {"Ti", 0x1p40},
                                                                  {"k", 1e3},
                                                                  {"K", 1e3},
                                                                  {"M", 1e6},
                                                                  {"G", 1e9},
                                                                  {"T", 1e12}}) {
    if (unit.starts_with(prefix)) return {unit.substr(prefix.size()), scale};
  }
  return {unit};
}

}  // namespace

std::optional<double> MetricParser::parse_score(std::string_view output, Clock::time_point deadline) {
  const auto match_deadline = std::min(deadline, Clock::now() + to_ticks(max_match_time));
  const auto plain_output = remove_colour_codes(output);
  const auto lines = split_lines(plain_output);
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    Regex::Match last_match;
    try {
      throw_if_interrupted();
      for (std::size_t offset = 0; offset < line->size();) {
        auto match = pattern_.find(*line, offset, match_deadline);
        if (match.empty()) break;
        offset = std::max(offset + 1, get_offset(*line, match[0]) + match[0].size());
        if (!match[0].empty()) last_match = std::move(match);
      }
    } catch (const InputError& error) {
      refuse_score(*line, fmt::format("cannot be matched, because {}; remove nested repetition", error.what()));
    } catch (const DeadlineExceeded&) {
      if (Clock::now() >= deadline) throw;
      throw InputError(
          "--metric: matching the output took over 5 s; anchor the pattern, or start it with literal text");
    }
    if (!last_match.empty()) return read_score(*line, last_match);
  }
  return std::nullopt;
}

std::optional<double> MetricParser::read_score(std::string_view line, const Regex::Match& match) {
  static thread_local const Regex unit_pattern(R"(^( *)((?:[A-Za-z/]|\xC2\xB5|\xCE\xBC)*))");
  // The first group that holds a digit, so that a group may also serve for alternation or repetition.
  const auto group = std::find_if(match.begin() + (match.size() > 1 ? 1 : 0), match.end(),
                                  [](std::string_view text) { return text.find_first_of("0123456789") != text.npos; });
  if (group == match.end()) return std::nullopt;
  const auto numeral = resolve_adjacent_digits(line, match[0], *group, find_numeral(line, match[0], *group));
  const auto start = get_offset(line, numeral);
  const auto suffix = unit_pattern.find(line.substr(start + numeral.size(), 32));
  const auto text = trim(line.substr(start, numeral.size() + suffix[0].size()));
  const double score = parse_numeral(numeral) * convert_unit({std::string(suffix[2]), suffix[1].empty()}, text);
  if (score > max_score || (score != 0 && score < min_score)) refuse_score(text, "is outside the range 1e-30 to 1e30");
  return numeral.begin() > group->begin() && line[start - 1] == '-' ? -score : score;
}

double MetricParser::parse_numeral(std::string_view numeral) {
  static thread_local const Regex ambiguous(R"(^[1-9]\d{0,2}[.,]\d{3}$)");
  static thread_local const Regex well_formed(
      R"(^(?:\d*|[1-9]\d{0,2}([.,])(?:\d\d\1)*\d{3}(?:\1\d{3})*)(?:(?!\1)([.,])\d+)?(?:[eE].*)?$)");
  std::string digits(numeral);
  std::erase_if(digits, [](unsigned char byte) { return byte >= 0x80 || byte == '_' || byte == '\'' || byte == ' '; });
  const auto form = well_formed.find(digits);
  if (form.empty()) refuse_score(numeral, "is not one number; match the delimiter that follows the score");

  char decimal_mark = decimal_mark_.value_or('.');
  const bool is_ambiguous = ambiguous.matches(digits);
  const bool has_mark = !form[1].empty() || !form[2].empty();
  if (has_mark && !is_ambiguous) {
    decimal_mark = form[2].empty() ? (form[1] == "," ? '.' : ',') : form[2][0];
    const auto& assumed = assumed_grouping_ ? assumed_grouping_ : assumed_fraction_;
    if (decimal_mark == ',' && assumed) {
      refuse_score(numeral, fmt::format("has another decimal mark than was assumed for \"{}\"; print the score with a "
                                        "decimal point, as under LC_ALL=C",
                                        assumed->text));
    }
    decimal_mark_ = decimal_mark;
  }
  const bool has_comma = digits.find(',') != std::string::npos;
  std::erase(digits, decimal_mark == '.' ? ',' : '.');
  std::ranges::replace(digits, ',', '.');
  const auto value = to_number(digits);
  if (!value) refuse_score(numeral, "is outside the range 1e-30 to 1e30");

  const Observation observation{std::string(numeral), *value};
  if (is_ambiguous && !decimal_mark_) (has_comma ? assumed_grouping_ : assumed_fraction_) = observation;
  if (!has_mark && *value < 1000 && *value > largest_integer_.value_or(Observation{}).value)
    largest_integer_ = observation;
  // `900` and `1.050` are closer as 900 and 1050 than as 900 and 1.05, once their ratio exceeds the root of 1000.
  if (!decimal_mark_ && assumed_fraction_ && largest_integer_ &&
      largest_integer_->value > std::sqrt(1000) * assumed_fraction_->value) {
    refuse_score(assumed_fraction_->text,
                 fmt::format("may have a fraction or grouped digits, since another run printed \"{}\"; print the score "
                             "without grouping, as under LC_ALL=C",
                             largest_integer_->text));
  }
  return *value;
}

/// The factor that converts a number in `unit` to the first score's unit. A bare multiplier such as `k` always applies.
double MetricParser::convert_unit(const Unit& unit, std::string_view text) {
  const auto scaled = split_unit_prefix(unit.name);
  const bool is_multiplier = scaled.base.empty();
  if (!first_unit_) {
    first_unit_ = unit;
    first_text_ = text;
  }
  const auto first = split_unit_prefix(first_unit_->name);
  const double first_scale = first.base.empty() ? 1 : first.scale;
  if (scaled.base == first.base) return scaled.scale / first_scale;
  // `1.05k ops` after `900 ops`, and the reverse.
  if (is_multiplier && !unit.name.empty() && !first_unit_->is_attached) return scaled.scale;
  if (first.base.empty() && !first_unit_->name.empty() && !unit.is_attached) return 1;
  // Words after a space are units only if one of them is known. Otherwise they are other text on the line.
  const auto is_unit = [](const Unit& candidate, const ScaledUnit& parts) {
    return (candidate.is_attached && !candidate.name.empty()) || parts.base == "s" || parts.base.starts_with('B') ||
           parts.base.find('/') != std::string::npos;
  };
  if (!is_unit(unit, scaled) && !is_unit(*first_unit_, first)) return 1;
  refuse_score(text, fmt::format("is in another unit than \"{}\" from an earlier run; print the score in one unit",
                                 first_text_));
}

}  // namespace pooltune::target
