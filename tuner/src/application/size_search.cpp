#include "application/size_search.hpp"

#include <algorithm>
#include <cmath>

#include "application/goal_design.hpp"
#include "application/goal_search.hpp"
#include "model/configuration.hpp"
#include "search/parameter_effect.hpp"
#include "search/peak_search.hpp"

namespace pooltune::application {
namespace {

using namespace std::chrono_literals;
using target::ReconfigurationCost;

/// Long tasks need long trials. A search ends as soon as it is verified, so only a noisy one uses all of this.
Seconds choose_default_budget(const Experiment& experiment, std::optional<Seconds> task_time) {
  if (experiment.get_traits().reconfiguration_cost != ReconfigurationCost::threads || !task_time) return 15min;
  return std::max(std::clamp<Seconds>(2000 * *task_time, 1min, 15min),
                  100 * experiment.get_options().duration.value_or(0s));
}

/// A server's trial takes the same time at any size, so its smallest size that works is a cheap measurement of W and S.
Probes probe_server(Experiment& experiment, const std::vector<Parameter>& parameters, TrialList list) {
  constexpr std::size_t max_probe_count = 6;
  const auto& options = experiment.get_options();
  const auto space = make_search_space(experiment, std::nullopt);
  Probes probes;
  for (auto size = space.round_up(1); size && !probes.profile && probes.trials.size() < max_probe_count;
       size = space.round_up(2 * *size)) {
    const auto trial = experiment.run_trial({.size = *size, .parameters = parameters},
                                            {.duration = options.goal ? std::nullopt : options.duration}, list);
    if (!trial) break;
    probes.trials.push_back(*trial);
    probes.profile = search::estimate_task_profile(probes.trials, experiment.get_cpu_budget());
    if (!options.goal) break;
  }
  return probes;
}

/// A described task keeps its lock, slots and distribution, and takes the measured times where they are longer.
TaskShape estimate_shape(const target::TargetTraits& traits, const search::TaskProfile& profile,
                         const Measurement& probe) {
  if (!traits.shape)
    return approximate_shape(*profile.service, *profile.wait,
                             probe->latency.run ? probe->latency.run : probe->latency.total);
  auto shape = *traits.shape;
  shape.cpu = std::max(shape.cpu, *profile.service - shape.lock);
  shape.wait = std::max(shape.wait, *profile.wait);
  return shape;
}

Recommendation search_goal_from_probes(Experiment& experiment, const Probes& probes) {
  if (probes.profile) {
    const auto& traits = experiment.get_traits();
    const int min_size =
        traits.reconfiguration_cost == ReconfigurationCost::restart ? probes.trials.back()->configuration.size : 1;
    return search_goal(experiment, estimate_shape(traits, *probes.profile, probes.trials.back()), min_size);
  }
  auto& reported = experiment.get_builder().record.trials;  // the failed probes are the only evidence
  reported.insert(reported.end(), probes.trials.begin(), probes.trials.end());
  Recommendation recommendation;
  recommendation.unverified = {probes.trials.empty() ? UnverifiedReason::budget_exhausted
                                                     : UnverifiedReason::all_sizes_failed};
  if (const auto current = experiment.get_options().current) recommendation.current = {*current};
  return recommendation;
}

Recommendation search_one_combination(Experiment& experiment, const std::vector<Parameter>& parameters) {
  const auto& options = experiment.get_options();
  const auto cost = experiment.get_traits().reconfiguration_cost;
  const auto probe_list = options.goal ? &Record::probes : &Record::trials;
  const auto start = Clock::now();
  const auto probes = cost == ReconfigurationCost::threads   ? probe_pool(experiment, probe_list)
                      : cost == ReconfigurationCost::restart ? probe_server(experiment, parameters, probe_list)
                                                             : Probes{};
  auto profile = probes.profile;
  experiment.set_default_budget(choose_default_budget(experiment, profile ? *profile->service + *profile->wait : 0s));
  if (options.goal) return search_goal_from_probes(experiment, probes);

  auto trials = probes.trials;
  std::vector<search::Observation> observations;
  observations.reserve(trials.size());
  for (const auto& trial : trials) observations.push_back({trial});
  const bool is_in_process = cost == ReconfigurationCost::threads;
  const auto run_trial = [&](int size, int round) {
    auto trial = experiment.run_trial(
        is_in_process ? model::make_fixed_configuration(size) : Configuration{.size = size, .parameters = parameters},
        {.duration = options.duration, .is_slice = is_in_process, .round = round});
    if (trial) trials.push_back(*trial);
    return trial;
  };
  const auto space =
      make_search_space(experiment, profile, Configuration{.parameters = parameters}.get_process_count());
  auto recommendation = search::find_peak_size(space, experiment.get_cpu_budget(), std::move(observations),
                                               experiment.get_builder().record.seed, run_trial);
  recommendation.parameters = parameters;
  if (auto& evidence = recommendation.evidence; evidence && evidence->time_factor)
    evidence->time_to_verify = Seconds(Clock::now() - start) * *evidence->time_factor;
  if (!profile) profile = search::estimate_task_profile(trials, experiment.get_cpu_budget());
  if (profile) search::apply_task_profile(*profile, recommendation);
  return recommendation;
}

}  // namespace

search::SearchSpace make_search_space(const Experiment& experiment, const std::optional<search::TaskProfile>& profile,
                                      int process_count) {
  const auto& options = experiment.get_options();
  const double cpus = experiment.get_cpu_budget().target;
  search::SearchSpace space{
      .min_size = options.sizes.empty() ? 1 : options.sizes.front(),
      .max_size = options.get_max_size(),
      .sizes = options.sizes,
      .initial_size = static_cast<int>(cpus) + 1,
      .current_size = options.current,
      .is_deterministic = experiment.get_traits().reconfiguration_cost == ReconfigurationCost::none};
  if (!profile) return space;
  space.preferred_size = search::compute_formula_size(*profile, cpus, process_count);
  // A huge formula size is approached in steps: a thousand threads on eight connections take long to measure, and harm
  // whatever they share.
  const auto max_initial_size = static_cast<int>(16 * std::ceil(cpus));
  space.initial_size = space.is_deterministic || *space.preferred_size <= 2 * max_initial_size ? *space.preferred_size
                                                                                               : max_initial_size;
  return space;
}

Probes probe_pool(Experiment& experiment, TrialList list) {
  const auto& options = experiment.get_options();
  Probes probes;
  const auto run_probe = [&](int size) {
    const auto trial =
        experiment.run_trial(model::make_fixed_configuration(size),
                             {.duration = options.goal ? std::nullopt : options.duration, .is_probe = true}, list);
    if (trial) probes.trials.push_back(*trial);
    return trial.has_value();
  };
  if (!run_probe(1)) return probes;
  const auto single = probes.trials.front();
  probes.profile = search::estimate_task_profile(probes.trials, experiment.get_cpu_budget());
  if (!probes.profile) return probes;

  constexpr double max_error = 0.05;
  const double error = single->precision.standard_error.value_or(0) / *single->throughput;
  const int formula_size = search::compute_formula_size(*probes.profile, experiment.get_cpu_budget().target);
  const int size = std::min({formula_size / 3, 16, options.get_max_size()});
  if (error < max_error || size < 2 || !run_probe(size)) return probes;
  const bool scales_linearly =
      probes.trials.back()->throughput.value_or(0) / size >= *single->throughput * (1 - 2 * error);
  if (scales_linearly) probes.profile = search::estimate_task_profile(probes.trials, experiment.get_cpu_budget());
  return probes;
}

Recommendation find_size(Experiment& experiment) {
  const auto& ranges = experiment.get_options().parameters;
  experiment.set_default_budget(choose_default_budget(experiment, std::nullopt));
  auto recommendation = search::search_parameters(ranges, [&](const auto& parameters, int remaining_count) {
    if (!ranges.empty()) experiment.set_budget_share(1.0 / remaining_count);
    experiment.set_expected_trial_count(remaining_count * typical_trial_count);
    return search_one_combination(experiment, parameters);
  });
  if (experiment.get_traits().reconfiguration_cost == ReconfigurationCost::rerun && recommendation.size) {
    auto trials = experiment.get_trial_log();
    std::erase_if(trials,
                  [&](const auto& trial) { return trial->configuration.parameters != recommendation.parameters; });
    if (!search::has_parameter_effect(trials, trials.size() == experiment.get_trial_log().size())) {
      recommendation.unverified = {UnverifiedReason::no_effect};
      recommendation.limited_by = Bottleneck::unknown;
    }
  }
  return recommendation;
}

}  // namespace pooltune::application
