#include "cli/exit_status.hpp"

#include <algorithm>

namespace pooltune::cli {

bool has_result(const Record& record) {
  return !record.interrupted && std::ranges::none_of(record.recommendations, [](const Recommendation& recommendation) {
    // A sweep of growing pools recommends no size, and its trials are its result.
    const bool needs_size =
        !recommendation.unverified || recommendation.unverified->reason != UnverifiedReason::no_fixed_size;
    return needs_size && !recommendation.size && recommendation.is_inconclusive();
  });
}

ExitStatus get_sizing_status(const Record& record, bool check) {
  if (record.interrupted) return ExitStatus::interrupted;
  const auto has_any = [&](auto predicate) { return std::ranges::any_of(record.recommendations, predicate); };
  const auto has_verdict = [&](SizeVerdict verdict) {
    return check &&
           has_any([&](const Recommendation& entry) { return entry.current && entry.current->verdict == verdict; });
  };
  const auto is_unmeasured = [&](const Recommendation& entry) {
    return entry.basis == Basis::measured && std::ranges::none_of(record.trials, [&](const Measurement& trial) {
             return trial->workload == entry.workload && !trial->failure;
           });
  };
  const auto misses_goal = [](const Recommendation& entry) {
    return entry.goal && entry.goal->goal.limit && !entry.goal->met;
  };
  if (has_any(is_unmeasured) ||
      has_any([&](const auto& entry) { return misses_goal(entry) && entry.is_inconclusive(); }))
    return ExitStatus::inconclusive;
  if (has_any(misses_goal) || has_verdict(SizeVerdict::too_small) || has_verdict(SizeVerdict::too_large))
    return ExitStatus::check_failed;
  return has_verdict(SizeVerdict::unknown) ? ExitStatus::inconclusive : ExitStatus::done;
}

}  // namespace pooltune::cli
