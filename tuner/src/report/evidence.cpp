#include <fmt/format.h>
#include <cmath>

#include "report/formatting.hpp"
#include "report/sections.hpp"

namespace pooltune::report {
namespace {

std::string format_range(const Range<int>& range) {
  return range.low == range.high ? std::to_string(range.low) : fmt::format("{} to {}", range.low, range.high);
}

/// Rounded up to two digits, in the syntax of `--budget`.
std::string format_budget(Seconds time) {
  const bool use_minutes = time > std::chrono::minutes(2);
  const double value = std::max(1.0, time.count() / (use_minutes ? 60 : 1));
  const double unit = std::pow(10, std::max(0.0, std::floor(std::log10(value)) - 1));
  return fmt::format("{:.0f}{}", std::ceil(value / unit) * unit, use_minutes ? "m" : "s");
}

void add_confirmation(Document& document, const Recommendation& recommendation) {
  const auto& evidence = *recommendation.evidence;
  if (evidence.confidence && evidence.share_of_peak) {
    const auto low = std::floor(100 * evidence.share_of_peak->low);
    const auto high = std::ceil(100 * evidence.share_of_peak->high);
    document.add_paragraph(
        fmt::format("Fresh trials show, with {} confidence, that {} reaches {} of the peak among sizes up to {}.",
                    format_percent(*evidence.confidence), recommendation.size.value_or(0),
                    low >= high ? fmt::format("{:.0f}%", high) : fmt::format("{:.0f}% to {:.0f}%", low, high),
                    evidence.max_size_examined));
  } else if (evidence.confidence) {
    document.add_paragraph(fmt::format("Fresh trials show, with {} confidence, that it meets the goal.",
                                       format_percent(*evidence.confidence)));
  }
  if (!evidence.plausible_sizes || recommendation.verified) return;
  document.add_paragraph(fmt::format(
      "The trials, of sizes up to {}, allow {}.{}", evidence.max_size_examined, format_range(*evidence.plausible_sizes),
      evidence.time_to_verify
          ? " About --budget " + format_budget(*evidence.time_to_verify) + " would settle it (predicted)."
          : ""));
}

void add_curve_shape(Document& document, const SearchEvidence& evidence) {
  if (evidence.declines_after)
    document.add_paragraph(fmt::format("Throughput falls after {}.", *evidence.declines_after));
  if (!evidence.min_failed_size) return;
  document.add_warning(
      evidence.failed_sizes_hang
          ? fmt::format("Larger sizes hang, from {} on. That is how a deadlock looks, as when each task holds "
                        "one connection and waits for a second.",
                        *evidence.min_failed_size)
          : fmt::format("Larger sizes fail, from {} on.", *evidence.min_failed_size));
}

}  // namespace

void add_search_evidence(Document& document, const Recommendation& recommendation) {
  if (!recommendation.evidence) return;
  add_confirmation(document, recommendation);
  add_curve_shape(document, *recommendation.evidence);
}

}  // namespace pooltune::report
