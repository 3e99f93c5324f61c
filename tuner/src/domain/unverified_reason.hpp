#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/enum_names.hpp"
#include "domain/parameter.hpp"
#include "domain/range.hpp"

namespace pooltune {

/// Why a recommendation is not verified. report/unverified.cpp has the explanation of each.
enum class UnverifiedReason {
  // The run has a definite result, but no trial confirms a size.
  predicted,
  goal_unreachable,
  // The result is inconclusive.
  observed,  ///< the formula's size, from sampling a live process
  no_cpu_use,
  unverified_input,  ///< predicted from a saved run that was itself inconclusive
  interrupted,
  budget_exhausted,
  all_sizes_failed,
  memory_limit,
  range_edge,
  range_gap,  ///< a smaller size may be right, and the range excludes it
  no_effect,  ///< nothing shows that the parameter changed the work
  harness_bound,
  disturbed,
  noisy,
  too_few_samples,
  not_reproduced,
  not_confirmed,  ///< chosen from a sweep, without a fresh trial
  no_fixed_size,
};

constexpr auto get_enum_names(UnverifiedReason) {
  using enum UnverifiedReason;
  return std::to_array<EnumName<UnverifiedReason>>({{predicted, "predicted"},
                                                    {goal_unreachable, "goal-unreachable"},
                                                    {observed, "observed"},
                                                    {no_cpu_use, "no-cpu-use"},
                                                    {unverified_input, "unverified-input"},
                                                    {interrupted, "interrupted"},
                                                    {budget_exhausted, "budget-exhausted"},
                                                    {all_sizes_failed, "all-sizes-failed"},
                                                    {memory_limit, "memory-limit"},
                                                    {range_edge, "range-edge"},
                                                    {range_gap, "range-gap"},
                                                    {no_effect, "no-effect"},
                                                    {harness_bound, "harness-bound"},
                                                    {disturbed, "disturbed"},
                                                    {noisy, "noisy"},
                                                    {too_few_samples, "too-few-samples"},
                                                    {not_reproduced, "not-reproduced"},
                                                    {not_confirmed, "not-confirmed"},
                                                    {no_fixed_size, "no-fixed-size"}});
}

/// A reason, with the values that its explanation quotes.
struct Unverified {
  UnverifiedReason reason{};
  std::string parameter{size_parameter};
  std::optional<int> value{};          ///< of `parameter`
  std::optional<Range<int>> values{};  ///< of `parameter`, that were not tried
  std::optional<double> other_cpus{};
  std::optional<double> relative_error{};
  std::optional<std::uint64_t> sample_count{};
  std::optional<std::string> process{};  ///< that interfered
};

}  // namespace pooltune
