#include "application/experiment.hpp"

#include <algorithm>

#include "base/signals.hpp"
#include "domain/labels.hpp"
#include "stats/random.hpp"

namespace pooltune::application {

Experiment::Experiment(target::Target& target, SearchOptions options, RecordBuilder& builder, Progress& progress,
                       std::optional<search::CpuBudget> cpu_budget)
    : target_(target),
      options_(std::move(options)),
      builder_(builder),
      progress_(progress),
      cpu_budget_(cpu_budget
                      ? *cpu_budget
                      : search::make_cpu_budget(builder.record.topology.value(), options_.cpus, options_.utilization)),
      host_(builder.record.topology.value_or(Topology{})),
      remaining_warm_up_count_(options_.warm_up_count) {}

Clock::time_point Experiment::get_deadline() const {
  return std::min(start_ + to_ticks(options_.budget.value_or(default_budget_)), share_deadline_);
}

void Experiment::set_budget_share(double share) {
  share_deadline_ = Clock::time_point::max();
  if (share < 1) share_deadline_ = Clock::now() + to_ticks(get_remaining_time() * share);
}

std::optional<Measurement> Experiment::run_trial(const Configuration& configuration, load::TrialOptions options,
                                                 TrialList list) {
  if (get_traits().reconfiguration_cost == target::ReconfigurationCost::none)
    return log_trial(*target_.measure_configuration(configuration, options), list);

  builder_.defer_interrupts();
  options.deadline = get_deadline();
  options.max_memory_bytes = host_.read_memory_limit();
  options.max_memory_bytes =
      std::min(options.max_memory_bytes, options_.max_memory_bytes.value_or(options.max_memory_bytes));
  options.on_poll = [this] {
    throw_if_interrupted();
    progress_.refresh_display();
  };
  try {
    if (auto refusal = apply_memory_guard(configuration, options, list)) return refusal;
    return run_with_retries(configuration, options, list);
  } catch (const Interrupted&) {
    builder_.record.interrupted = true;
  } catch (const DeadlineExceeded&) {
    return std::nullopt;
  }
  return std::nullopt;
}

/// Runs the calibrations that the guard requests. Returns a failed trial if the configuration would not fit.
std::optional<Measurement> Experiment::apply_memory_guard(const Configuration& configuration,
                                                          const load::TrialOptions& options, TrialList list) {
  constexpr int max_calibration_count = 6;
  auto calibration_options = options;
  calibration_options.round.reset();
  for (int count = 0; count < max_calibration_count; ++count) {
    const auto decision = memory_guard_.check_configuration(configuration, options.max_memory_bytes, options_.sizes);
    if (decision.refusal)
      return log_trial({.workload = get_traits().name, .configuration = configuration, .failure = decision.refusal},
                       list);
    if (!decision.calibration_size) break;
    log_trial(
        run_attempt({.size = *decision.calibration_size, .parameters = configuration.parameters}, calibration_options),
        &Record::probes);
  }
  return std::nullopt;
}

Measurement Experiment::run_with_retries(const Configuration& configuration, const load::TrialOptions& options,
                                         TrialList list) {
  for (int failure_count = 0;;) {
    auto data = run_attempt(configuration, options);
    if (data.failure) {
      // A timeout is expensive to repeat, and memory use does not vary by chance.
      const auto kind = data.failure->kind;
      const int max_attempt_count = kind == FailureKind::error ? 3 : kind == FailureKind::timeout ? 2 : 1;
      data.failure->retried = ++failure_count < max_attempt_count;
      if (!data.failure->retried) return log_trial(std::move(data), list);
      log_trial(std::move(data), list);
    } else if (remaining_warm_up_count_ > 0 &&
               (options_.is_warm_up_required || 12 * data.window <= get_remaining_time())) {
      --remaining_warm_up_count_;
      log_trial(std::move(data), &Record::probes);
    } else {
      remaining_warm_up_count_ = 0;  // cold caches matter little to a long run, and the budget matters more
      return log_trial(std::move(data), list);
    }
  }
}

MeasurementData Experiment::run_attempt(const Configuration& configuration, load::TrialOptions options) {
  throw_if_interrupted();
  const auto now = Clock::now();
  if (now >= options.deadline) throw DeadlineExceeded();
  const auto& traits = get_traits();
  const Seconds trial_time = trial_log_.empty() ? options.duration.value_or(Seconds(0.3))
                                                : Seconds(now - start_) / static_cast<double>(trial_log_.size());
  const bool is_in_process = traits.reconfiguration_cost == target::ReconfigurationCost::threads;
  progress_.start_activity(
      (is_in_process ? traits.name + ": " : "") + configuration.name.value_or(format_label(configuration)),
      std::min<Seconds>(trial_time * std::max(expected_trial_count_--, 1), options.deadline - now));
  if (options.seed == 0) options.seed = stats::mix_bits(builder_.record.seed) + trial_log_.size();

  if (trial_log_.empty()) interference_detector_.find_busiest_process();  // the baseline
  auto data = *target_.measure_configuration(configuration, options);
  data.host.disturbed = interference_detector_.is_disturbed(data);
  if (traits.may_call_local_server &&
      interference_detector_.is_server_activity(data, [&] { target_.pause_work(options); }))
    return target::attribute_server_cpu(std::move(data));
  if (data.host.disturbed) data.host.interfering_process = interference_detector_.find_busiest_process();
  return data;
}

Measurement Experiment::log_trial(MeasurementData data, TrialList list) {
  if (auto& failure = data.failure) {
    failure->message = builder_.redactor.redact_message(failure->message);
    if (failure->output) failure->output = builder_.redactor.redact_output(*failure->output);
  }
  const auto& trial = trial_log_.emplace_back(std::move(data));
  (builder_.record.*list).push_back(trial);
  memory_guard_.add_measurement(trial);
  progress_.report_trial(trial);
  return trial;
}

const Recommendation& Experiment::add_recommendation(Recommendation recommendation) {
  const auto& traits = get_traits();
  recommendation.workload = traits.name;
  recommendation.task = traits.shape;
  recommendation.notes.insert(recommendation.notes.end(), traits.notes.begin(), traits.notes.end());
  if (std::ranges::any_of(trial_log_, [](const Measurement& trial) { return trial->cpu.server.has_value(); })) {
    recommendation.notes.emplace_back(
        "Another process on this machine, such as a server, was busy only during the trials. Its CPU use is counted as "
        "the work's.");
  }
  return builder_.add_recommendation(std::move(recommendation));
}

}  // namespace pooltune::application
