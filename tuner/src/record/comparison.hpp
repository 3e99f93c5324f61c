#pragma once

#include <optional>
#include <string>

#include "base/enum_names.hpp"
#include "base/units.hpp"
#include "domain/range.hpp"

namespace pooltune {

/// In the order that a report lists them.
enum class Verdict { failed, regressed, inconclusive, improved, unchanged, skipped, added, removed };

constexpr auto get_enum_names(Verdict) {
  using enum Verdict;
  return std::to_array<EnumName<Verdict>>({{failed, "failed"},
                                           {regressed, "regressed"},
                                           {inconclusive, "inconclusive"},
                                           {improved, "improved"},
                                           {unchanged, "unchanged"},
                                           {skipped, "skipped"},
                                           {added, "added"},
                                           {removed, "removed"}});
}

struct Comparison {
  /// The estimated change is in the worse direction.
  bool is_worse() const { return change && (higher_is_better ? *change < 0 : *change > 0); }
  /// Its verdict counts towards the exit status. A metric that does not gate, or that may have improved, fails nothing.
  bool affects_exit_status() const { return threshold && (verdict != Verdict::inconclusive || is_worse() || !change); }

  std::string name;
  std::string metric;
  std::string unit{};  ///< `s`, `/s`, or empty
  bool higher_is_better = false;
  std::optional<double> before{};  ///< medians
  std::optional<double> after{};
  std::optional<double> change{};  ///< 0.2 is 20% more
  std::optional<Range<double>> interval{};
  std::optional<double> detectable{};  ///< the smallest change that this evidence could have confirmed
  std::optional<double> threshold{};   ///< absent for a metric that does not gate
  int samples = 0;                     ///< pairs, or those of the smaller side
  Verdict verdict = Verdict::unchanged;
  std::optional<std::string> detail{};
};

/// One pool's time for each task in one benchmark.
struct Timing {
  std::string scenario;
  std::string contender;
  Seconds time{};
};

/// The accuracy of one sizing method, as means over many workloads.
struct MethodScore {
  std::string name;
  double right_share = 0;
  double throughput_lost = 0;
  double worst_share = 1;     ///< of peak throughput
  double excess_threads = 0;  ///< beyond the largest right size
  Seconds time{};
};

}  // namespace pooltune
