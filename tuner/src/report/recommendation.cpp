#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "base/units.hpp"
#include "domain/parameter.hpp"
#include "report/formatting.hpp"
#include "report/sections.hpp"

namespace pooltune::report {
namespace {

/// The formula, with the measured values substituted.
std::string describe_formula(const Recommendation& recommendation) {
  const double cpus = recommendation.cpu_budget;
  const auto ratio = format_ratio(*recommendation.wait_service_ratio);
  auto inputs = format_count(cpus, "CPU");
  if (recommendation.wait && recommendation.service) {
    inputs += fmt::format(", W {}{}, S {}", recommendation.wait_is_upper_bound ? "at most " : "",
                          ratio == "0" ? "0" : format_time(*recommendation.wait), format_time(*recommendation.service));
  }
  if (find_value(recommendation.parameters, ParameterRole::processes) > 1) {
    return fmt::format("N·(1+W/S) = {} × (1 + {}), which is {} for each worker ({}).", format_number(cpus), ratio,
                       format_number(*recommendation.formula_size), inputs);
  }
  if (std::round(cpus * (1 + *recommendation.wait_service_ratio)) < *recommendation.formula_size) {
    return fmt::format("N+1 = {} + 1 = {}, since the task hardly waits ({}, W/S {}).", format_number(std::floor(cpus)),
                       *recommendation.formula_size, inputs, ratio);
  }
  return fmt::format("N·(1+W/S) = {} × (1 + {}) = {} ({}).", format_number(cpus), ratio,
                     format_number(*recommendation.formula_size), inputs);
}

/// How `formula_size` performed. Empty if the process count was searched, since the formula does not choose that.
std::string describe_formula_outcome(const Recommendation& recommendation, const Record& record) {
  if (!recommendation.right_sizes || !recommendation.peak_throughput ||
      find_value(recommendation.parameters, ParameterRole::processes))
    return {};
  const int formula_size = *recommendation.formula_size;
  if (formula_size == recommendation.size)
    return recommendation.basis == Basis::predicted ? " The model agrees." : " Trials confirm it.";
  if (formula_size > recommendation.right_sizes->high)
    return fmt::format(" But {} already reach 95% of the peak.", recommendation.right_sizes->low);
  for (const auto& summary : record.summaries) {
    if (summary->workload != recommendation.workload || summary->configuration.size != formula_size ||
        summary->configuration.parameters != recommendation.parameters || !summary->throughput)
      continue;
    const auto share = format_percent(*summary->throughput / *recommendation.peak_throughput);
    if (formula_size >= recommendation.right_sizes->low)
      return fmt::format(" That reaches {} of the peak, with little to spare.", share);
    return fmt::format(" But that reaches only {} of the peak.", share);
  }
  return formula_size < recommendation.right_sizes->low ? " But that is too few." : "";
}

std::string describe_bottleneck(const Recommendation& recommendation, const Record& record) {
  const double available_cpus = record.topology && recommendation.basis == Basis::measured
                                    ? record.topology->effective_cpus.value_or(recommendation.cpu_budget)
                                    : recommendation.cpu_budget;
  const auto utilization = format_optional(recommendation.peak_cpus_used, [&](double cpus_used) {
    return format_percent(std::min(1.0, cpus_used / available_cpus));
  });
  const auto throughput_clause =
      record.score_name ? std::string()
                        : fmt::format(" at {} tasks/s", format_optional(recommendation.peak_throughput, format_number));
  const auto peak_clause = "Throughput peaks" + throughput_clause;
  switch (recommendation.limited_by) {
    case Bottleneck::cpu:
      if (recommendation.cpu_budget < available_cpus * 0.999) {
        return fmt::format("{} within the budget of {}.", peak_clause, format_count(recommendation.cpu_budget, "CPU"));
      }
      if (recommendation.peak_cpus_used && *recommendation.peak_cpus_used < 0.6 * available_cpus)
        return fmt::format("{}, limited by the CPUs, of which other work leaves it {}.", peak_clause, utilization);
      return fmt::format("{}, limited by the CPUs, which are {} busy.", peak_clause, utilization);
    case Bottleneck::cpu_quota:
      return fmt::format("{}, limited by the CPU quota of {}, which is {} used.", peak_clause,
                         format_number(available_cpus), utilization);
    case Bottleneck::shared_resource:
      if (recommendation.evidence && recommendation.evidence->saturates_one_cpu) {
        return fmt::format(
            "{} with the CPUs {} busy: each process saturates one CPU, as under a lock or an interpreter lock. "
            "To go faster, run more processes, or hold the lock for less time.",
            peak_clause, utilization);
      }
      return fmt::format(
          "{} with the CPUs {} busy: tasks queue for a shared resource, such as a lock, connections or a device. To go "
          "faster, add more of it, such as more connections.",
          peak_clause, utilization);
    case Bottleneck::harness:
      return fmt::format("{}, but pooltune's own timing, load or server takes over a quarter of the CPU time.",
                         peak_clause);
    case Bottleneck::memory:
    case Bottleneck::size_range:
      return fmt::format(
          "The work never saturates within the sizes that could be run: it ends{} with the CPUs {} busy.",
          throughput_clause, utilization);
    case Bottleneck::load:
    case Bottleneck::unknown:
      break;
  }
  return peak_clause + ", and what limits it is not known.";
}

std::string format_unverified_warning(const std::string& explanation) {
  return fmt::format("It is not verified because {}.", explanation);
}

void add_peak_recommendation(Document& document, const Recommendation& recommendation, const Record& record) {
  if (!recommendation.size) {
    document.add_headline(fmt::format("No size can be recommended: {}.",
                                      recommendation.unverified_explanation.value_or("nothing was measured")));
  } else if (recommendation.basis == Basis::predicted) {
    document.add_headline(fmt::format("Predicted: use {}.", format_recommended_size(recommendation)));
    add_unverified_warning(document, recommendation);
  } else if (recommendation.verified) {
    document.add_headline(fmt::format("Use {}.", format_recommended_size(recommendation)));
  } else {
    document.add_headline(fmt::format("Not verified: the best guess is {}.", format_recommended_size(recommendation)));
    document.add_warning(format_unverified_warning(recommendation.unverified_explanation.value_or("it was not run")));
  }
  if (recommendation.formula_size && recommendation.wait_service_ratio)
    document.add_paragraph(describe_formula(recommendation) + describe_formula_outcome(recommendation, record));
  if (recommendation.size && recommendation.basis != Basis::observed)
    document.add_paragraph(describe_bottleneck(recommendation, record));
  if (const auto& range = recommendation.right_sizes; range && range->high > range->low) {
    document.add_paragraph(fmt::format("Any size from {} to {} is right: within 5% of the peak, and not oversized.",
                                       range->low, range->high));
  }
  add_search_evidence(document, recommendation);
}

std::string describe_current_size_for_goal(const CurrentSize& current, ParameterRole size_role) {
  const auto subject = fmt::format("The current size, {},", current.size);
  switch (current.verdict) {
    case SizeVerdict::right:
      return subject + " is right: it meets the goal.";
    case SizeVerdict::too_small:
      return subject + " is too small: it misses the goal.";
    case SizeVerdict::too_large:
      return fmt::format("{} is too large: far fewer {} meet the goal.", subject, get_role_noun(size_role).plural);
    case SizeVerdict::unknown:
      break;
  }
  return subject + " could not be classified. Run again on a quiet machine, or with a longer --budget.";
}

std::string describe_current_size_for_peak(const CurrentSize& current, ParameterRole size_role) {
  const auto share = format_optional(current.share_of_peak, format_percent);
  const auto subject = fmt::format("The current size, {},", current.size);
  switch (current.verdict) {
    case SizeVerdict::right:
      return fmt::format("{} is right: it reaches {} of the peak.", subject, share);
    case SizeVerdict::too_small:
      return fmt::format("{} is too small: it reaches {} of the peak.", subject, share);
    case SizeVerdict::too_large:
      return fmt::format("{} is too large: it reaches {} of the peak, and far fewer {} do as well.", subject, share,
                         get_role_noun(size_role).plural);
    case SizeVerdict::unknown:
      break;
  }
  if (!current.share_of_peak) return subject + " was not measured.";
  return fmt::format("{} reaches {} of the best seen, but the trials cannot say whether it is right.", subject, share);
}

}  // namespace

void add_unverified_warning(Document& document, const Recommendation& recommendation) {
  if (recommendation.unverified_explanation)
    document.add_warning(format_unverified_warning(*recommendation.unverified_explanation));
}

void add_recommendation(Document& document, const Recommendation& recommendation, const Record& record) {
  if (recommendation.goal) {
    add_goal(document, recommendation, record);
  } else {
    add_peak_recommendation(document, recommendation, record);
  }
  if (const auto& current = recommendation.current) {
    document.add_paragraph(recommendation.goal ? describe_current_size_for_goal(*current, recommendation.size_role)
                                               : describe_current_size_for_peak(*current, recommendation.size_role));
  }
  if (recommendation.wait_is_upper_bound) {
    document.add_warning(
        "This kernel gives no schedstat, so W is an upper bound: it includes time spent waiting for a CPU.");
  }
  for (const auto& note : recommendation.notes) document.add_warning(note);
}

}  // namespace pooltune::report
