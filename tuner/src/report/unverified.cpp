#include "report/unverified.hpp"

#include <fmt/format.h>

namespace pooltune::report {
namespace {

std::string get_range_option(const Unverified& unverified) {
  return unverified.parameter == size_parameter ? "--sizes" : "--" + unverified.parameter;
}

std::string explain_disturbance(const Unverified& unverified) {
  return fmt::format(
      "the machine was disturbed: other processes and the hypervisor took {}{}. Run again when it is quiet",
      format_count(unverified.other_cpus.value(), "CPU"), unverified.process ? ", mostly " + *unverified.process : "");
}

/// The reasons whose explanation quotes no value.
const char* get_fixed_explanation(UnverifiedReason reason) {
  using enum UnverifiedReason;
  switch (reason) {
    case observed:
      return "it is the formula's upper bound, from sampling alone. Add --rate, the present rate, to size for the peak "
             "rate";
    case no_cpu_use:
      return "the group used no CPU while it was sampled";
    case unverified_input:
      return "it is predicted from a saved run that is not verified. Repeat that run";
    case interrupted:
      return "the run was interrupted";
    case budget_exhausted:
      return "the time ran out before the search was done. Allow a longer --budget";
    case all_sizes_failed:
      return "every size failed";
    case memory_limit:
      return "throughput was still growing at the memory limit";
    case no_effect:
      return "{n} had no measurable effect on the command. If its first run leaves no work for the others, as a build "
             "does, reset the work before each run with --prepare, such as --prepare 'make clean'. Otherwise check "
             "that the command uses {n}";
    case harness_bound:
      return "pooltune's own work, not the task's, is what limits throughput";
    case not_reproduced:
      return "a size met it once, but not again. The goal is at the limit of this machine's capacity";
    case not_confirmed:
      return "a sweep picks the smallest pool that passed, with no headroom and no fresh trial. Run recommend for "
             "those";
    case no_fixed_size:
      return "no pool of a fixed size was run";
    default:
      return nullptr;
  }
}

}  // namespace

std::optional<std::string> explain_unverified(const Recommendation& recommendation) {
  if (!recommendation.unverified) return std::nullopt;
  const auto& unverified = *recommendation.unverified;
  if (const auto* explanation = get_fixed_explanation(unverified.reason)) return explanation;
  const auto subject = unverified.parameter == size_parameter ? "size" : "value of {" + unverified.parameter + "}";
  using enum UnverifiedReason;
  switch (unverified.reason) {
    case range_edge:
      return fmt::format("throughput had not levelled off by {}, the largest {} allowed. Raise {}",
                         unverified.value.value(), subject, get_range_option(unverified));
    case range_gap:
      return fmt::format("a {} from {} to {} may do as well, and none was allowed. Widen {}", subject,
                         unverified.values.value().low, unverified.values->high, get_range_option(unverified));
    case disturbed:
      return explain_disturbance(unverified);
    case noisy:
      return fmt::format(
          "trials of one size differ by about {}, and the time ran out before enough had run. Allow a longer --budget",
          format_percent(unverified.relative_error.value()));
    case too_few_samples:
      return fmt::format("{} tasks are too few to show {}. Allow a longer --duration", unverified.sample_count.value(),
                         to_name(recommendation.goal.value().goal.percentile));
    default:
      return std::nullopt;
  }
}

}  // namespace pooltune::report
