#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/enum_names.hpp"
#include "domain/goal.hpp"
#include "domain/parameter.hpp"
#include "domain/range.hpp"
#include "domain/task_shape.hpp"
#include "domain/unverified_reason.hpp"

namespace pooltune {

/// What stops throughput from growing.
enum class Bottleneck { cpu, cpu_quota, shared_resource, memory, load, harness, size_range, unknown };

constexpr auto get_enum_names(Bottleneck) {
  using enum Bottleneck;
  return std::to_array<EnumName<Bottleneck>>({{cpu, "cpu"},
                                              {cpu_quota, "cpu-quota"},
                                              {shared_resource, "shared-resource"},
                                              {memory, "memory"},
                                              {load, "load"},
                                              {harness, "harness"},
                                              {size_range, "size-range"},
                                              {unknown, "unknown"}});
}

enum class SizeVerdict { right, too_small, too_large, unknown };

constexpr auto get_enum_names(SizeVerdict) {
  using enum SizeVerdict;
  return std::to_array<EnumName<SizeVerdict>>(
      {{right, "right"}, {too_small, "too-small"}, {too_large, "too-large"}, {unknown, "unknown"}});
}

/// What trials of the size itself, or of the size that decides whether it is oversized, showed.
enum class SizeEvidence {
  none,          ///< nothing beyond the range of right sizes
  insufficient,  ///< it misses the objective, and a larger size does better
  excessive,     ///< it misses the objective, and a smaller size does better
  inconclusive,  ///< the trials were disturbed, or too close to the threshold
};

/// How the size in use compares.
struct CurrentSize {
  int size = 0;
  SizeEvidence evidence = SizeEvidence::none;
  std::optional<double> share_of_peak{};
  SizeVerdict verdict = SizeVerdict::unknown;  ///< derived when the recommendation enters a record
};

enum class Basis { measured, predicted, observed };

constexpr auto get_enum_names(Basis) {
  using enum Basis;
  return std::to_array<EnumName<Basis>>({{measured, "measured"}, {predicted, "predicted"}, {observed, "observed"}});
}

struct SettingRationale {
  std::string setting;
  std::string reason;
};

/// How the recommended configuration performs against a goal.
struct GoalOutcome {
  Goal goal;
  bool met = false;
  std::optional<int> min_threads{};            ///< that meet the goal with headroom
  std::optional<Latency> latency{};            ///< at the goal's rate
  std::optional<double> highest_rate{};        ///< at which the latency limit held
  std::optional<std::uint64_t> stack_bytes{};  ///< reserved, for all threads
  std::optional<std::uint64_t> queue_bytes{};
  std::vector<SettingRationale> reasons{};
  std::vector<std::string> remedies{};  ///< changes that would meet the goal
};

/// What a search showed about the size that it chose.
struct SearchEvidence {
  int max_size_examined = 0;
  std::optional<Range<int>> plausible_sizes{};  ///< those that the trials do not rule out as right
  // If it is verified.
  std::optional<double> confidence{};
  std::optional<Range<double>> share_of_peak{};  ///< from rounds that played no part in choosing the size
  // If it is not.
  std::optional<double> time_factor{};  ///< the predicted time to verify, over the time spent
  std::optional<Seconds> time_to_verify{};
  // The curve beyond the peak.
  std::optional<int> declines_after{};   ///< the best size, where larger ones are clearly worse
  std::optional<int> min_failed_size{};  ///< above the chosen size
  bool failed_sizes_hang = false;
  bool saturates_one_cpu = false;  ///< for each process, while other CPUs are idle
};

struct Recommendation {
  /// The run supports no verdict on any size: it is neither verified, nor a prediction, nor a goal shown unreachable.
  bool is_inconclusive() const {
    if (!unverified) return unverified_explanation.has_value();  // a record may have the explanation without the code
    return unverified->reason != UnverifiedReason::predicted &&
           unverified->reason != UnverifiedReason::goal_unreachable;
  }

  std::string workload;
  std::optional<int> size;
  ParameterRole size_role = ParameterRole::threads;
  std::vector<Parameter> parameters;       ///< the other parameters that were searched
  std::optional<int> fixed_process_count;  ///< that a tuned command states literally
  Basis basis = Basis::measured;
  std::optional<TaskShape> task;  ///< where it was described

  std::optional<Unverified> unverified;
  // Both are derived from `unverified` when the recommendation enters a record.
  bool verified = false;
  std::optional<std::string> unverified_explanation;

  Bottleneck limited_by = Bottleneck::unknown;
  double cpu_budget = 0;  ///< B
  std::optional<int> formula_size;
  std::optional<Seconds> service;
  std::optional<Seconds> wait;
  std::optional<double> wait_service_ratio;
  bool wait_is_upper_bound = false;

  std::optional<SearchEvidence> evidence;
  std::optional<Range<int>> right_sizes;  ///< absent if the run is inconclusive
  std::optional<double> throughput;       ///< at `size`
  std::optional<double> peak_throughput;
  std::optional<double> peak_cpus_used;

  std::optional<GoalOutcome> goal;
  std::optional<int> core;
  std::optional<int> max;
  std::optional<int> queue_capacity;
  std::optional<std::string> policy;
  std::optional<Seconds> keep_alive;

  std::optional<CurrentSize> current;
  int sizes_tried = 0;
  std::vector<std::string> notes;
};

}  // namespace pooltune
