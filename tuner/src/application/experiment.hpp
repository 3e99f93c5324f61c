#pragma once

#include <optional>
#include <vector>

#include "application/progress.hpp"
#include "application/record_builder.hpp"
#include "application/search_options.hpp"
#include "search/cpu_budget.hpp"
#include "system/host_monitor.hpp"
#include "target/interference_detector.hpp"
#include "target/memory_guard.hpp"
#include "target/target.hpp"

namespace pooltune::application {

/// The list of a record that a trial goes into.
using TrialList = std::vector<Measurement> Record::*;

/// Every trial of one target. Whatever the command, this is where the time budget, warm-up runs, the memory guard,
/// retries, interference detection, redaction, progress and interrupts apply.
class Experiment {
 public:
  /// Sizes for the CPUs of the record's topology, unless `cpu_budget` is given. The time budget starts now.
  Experiment(target::Target& target, SearchOptions options, RecordBuilder& builder, Progress& progress,
             std::optional<search::CpuBudget> cpu_budget = {});

  const target::TargetTraits& get_traits() const noexcept { return target_.get_traits(); }
  const SearchOptions& get_options() const noexcept { return options_; }
  const search::CpuBudget& get_cpu_budget() const noexcept { return cpu_budget_; }
  RecordBuilder& get_builder() const noexcept { return builder_; }
  /// Every attempt so far, in order, whichever list it went into.
  const std::vector<Measurement>& get_trial_log() const noexcept { return trial_log_; }

  /// The budget from the start of the experiment, where the options have none.
  void set_default_budget(Seconds budget) { default_budget_ = budget; }
  /// The following trials may use this share of the time that remains.
  void set_budget_share(double share);
  Seconds get_remaining_time() const { return get_deadline() - Clock::now(); }
  /// For the progress display: how many trials are likely to follow.
  void set_expected_trial_count(int count) noexcept { expected_trial_count_ = count; }

  /// Measures one configuration, and adds each attempt to `list`. Returns the last attempt, or nothing if the deadline
  /// or an interrupt came first.
  std::optional<Measurement> run_trial(const Configuration& configuration, load::TrialOptions options = {},
                                       TrialList list = &Record::trials);

  /// Adds what the experiment knows about its target to a search's result, and adds that to the record.
  const Recommendation& add_recommendation(Recommendation recommendation);

 private:
  Clock::time_point get_deadline() const;
  std::optional<Measurement> apply_memory_guard(const Configuration& configuration, const load::TrialOptions& options,
                                                TrialList list);
  Measurement run_with_retries(const Configuration& configuration, const load::TrialOptions& options, TrialList list);
  MeasurementData run_attempt(const Configuration& configuration, load::TrialOptions options);
  Measurement log_trial(MeasurementData data, TrialList list);

  target::Target& target_;
  const SearchOptions options_;
  RecordBuilder& builder_;
  Progress& progress_;
  const search::CpuBudget cpu_budget_;
  const system::HostMonitor host_;
  target::MemoryGuard memory_guard_;
  target::InterferenceDetector interference_detector_{host_};

  const Clock::time_point start_ = Clock::now();
  Seconds default_budget_ = std::chrono::hours(24 * 365);
  Clock::time_point share_deadline_ = Clock::time_point::max();
  int remaining_warm_up_count_;
  int expected_trial_count_ = 0;
  std::vector<Measurement> trial_log_;
};

}  // namespace pooltune::application
