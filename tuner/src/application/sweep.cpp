#include "application/sweep.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <limits>
#include <map>

#include "application/size_search.hpp"
#include "domain/size_verdict.hpp"
#include "model/configuration.hpp"
#include "search/objective.hpp"
#include "search/peak_search.hpp"
#include "stats/random.hpp"

namespace pooltune::application {
namespace {

/// The trials that differ from `variant` only in their sizes, without retried failures.
std::vector<Measurement> select_variant(std::vector<Measurement> trials, Configuration variant) {
  std::erase_if(trials, [&](const Measurement& trial) {
    variant.core = trial->configuration.core;
    variant.size = trial->configuration.size;
    return trial->configuration != variant || (trial->failure && trial->failure->retried);
  });
  return trials;
}

/// Searches among the fixed sizes that were swept. The trials that confirm its choice go into the record's probes.
Recommendation recommend_for_peak(Experiment& experiment, const std::vector<Measurement>& trials, const Probes& probes,
                                  Configuration variant, Seconds sweep_time) {
  std::vector<search::Observation> observations;
  std::map<int, int> repeat_counts;
  for (const auto& trial : trials) {
    const auto& configuration = trial->configuration;
    if (configuration.core == configuration.size) observations.push_back({trial, repeat_counts[configuration.size]++});
  }
  auto space = make_search_space(experiment, probes.profile);
  if (observations.empty()) {
    Recommendation recommendation;
    recommendation.unverified = {trials.empty() ? UnverifiedReason::budget_exhausted : UnverifiedReason::no_fixed_size};
    if (space.current_size) recommendation.current = {*space.current_size};
    return recommendation;
  }
  for (const auto& [size, count] : repeat_counts) space.sizes.push_back(size);
  space.max_size = space.sizes.back();
  if (!probes.trials.empty() && !repeat_counts.contains(1)) observations.push_back({probes.trials.front()});
  const auto deadline = Clock::now() + to_ticks(std::max<Seconds>(sweep_time / 2, std::chrono::seconds(2)));
  return search::find_peak_size(space, experiment.get_cpu_budget(), std::move(observations),
                                experiment.get_builder().record.seed, [&](int size, int) {
                                  variant.core = variant.size = size;
                                  return Clock::now() < deadline && space.sizes.size() > 1
                                             ? experiment.run_trial(variant, {.is_slice = true}, &Record::probes)
                                             : std::nullopt;
                                });
}

/// The smallest pool that met the goal in every run.
Recommendation recommend_for_goal(const std::vector<Measurement>& trials, const Goal& goal, std::optional<int> current,
                                  bool is_complete) {
  struct Outcome {
    bool met = true;
    bool had_headroom = true;
    bool disturbed = false;
  };
  std::map<Configuration, Outcome> outcomes;
  for (const auto& trial : trials) {
    auto& outcome = outcomes[trial->configuration];
    outcome.met &= search::meets_goal(trial, goal);
    outcome.had_headroom &= search::meets_goal_with_headroom(trial, goal);
    outcome.disturbed |= trial->host.disturbed;
  }
  Recommendation recommendation;
  recommendation.goal = {goal};
  recommendation.sizes_tried = static_cast<int>(outcomes.size());
  if (current) recommendation.current = {.size = *current, .evidence = SizeEvidence::inconclusive};
  if (!is_complete) recommendation.unverified = {UnverifiedReason::budget_exhausted};
  const auto smallest = std::ranges::find_if(outcomes, [](const auto& entry) { return entry.second.met; });
  if (smallest == outcomes.end()) return recommendation;

  const auto& configuration = smallest->first;
  const auto with_headroom =
      std::ranges::find_if(outcomes, [](const auto& entry) { return entry.second.had_headroom; });
  const int knee = (with_headroom != outcomes.end() ? with_headroom : smallest)->first.size;
  const int reference_size = (knee + compute_max_right_size(knee) + 1) / 2;  // as recommend would choose
  recommendation.right_sizes = {configuration.size, compute_max_right_size(reference_size)};
  for (const auto& [pool, outcome] : outcomes) {
    if (pool.size != current || pool.core != current) continue;
    const bool is_explained = outcome.met || (!outcome.disturbed && pool.size < configuration.size);
    recommendation.current->evidence = is_explained ? SizeEvidence::none : SizeEvidence::inconclusive;
  }
  if (is_complete) recommendation.unverified = {UnverifiedReason::not_confirmed};
  recommendation.goal->met = true;
  recommendation.limited_by = Bottleneck::load;
  recommendation.size = recommendation.max = configuration.size;
  recommendation.core = configuration.core;
  recommendation.policy = configuration.policy;
  if (const auto capacity = model::to_pool_options(configuration).queue.capacity;
      capacity <= std::numeric_limits<int>::max())
    recommendation.queue_capacity = static_cast<int>(capacity);
  return recommendation;
}

}  // namespace

void run_sweep(const workload::Workload& workload, const SweepGrid& grid, const SearchOptions& options,
               RecordBuilder& builder, Progress& progress) {
  auto& record = builder.record;
  const auto variants = list_variants(grid, record.notes);
  if (const auto count = variants.size() * grid.pools.size() * grid.repeat_count; count > SweepGrid::max_trial_count)
    throw InputError(fmt::format("the sweep has {} trials, and the limit is {}", count, SweepGrid::max_trial_count));
  target::PoolTarget target(workload, record.topology.value(), grid.long_tasks);
  Experiment experiment(target, options, builder, progress);
  const auto start = Clock::now();
  const auto probes = probe_pool(experiment, &Record::probes);
  const auto& profile = probes.profile;
  const Seconds task_time =
      profile ? (*profile->service + *profile->wait) * grid.long_tasks.get_mean_factor() : Seconds();

  auto configurations = expand_sizes(variants, grid, options, experiment.get_cpu_budget().target, profile, task_time);
  const auto planned_count = static_cast<int>(configurations.size()) * grid.repeat_count;
  int finished_count = 0;
  experiment.set_expected_trial_count(planned_count);
  stats::Random random(record.seed);
  for (int round = 0; round < grid.repeat_count; ++round) {
    std::shuffle(configurations.begin(), configurations.end(), random);
    for (const auto& configuration : configurations)
      finished_count +=
          experiment.run_trial(configuration, {.duration = options.duration, .task_time = task_time}) ? 1 : 0;
  }
  if (finished_count < planned_count && !record.interrupted)
    record.notes.push_back(fmt::format("The budget ran out after {} of {} trials.", finished_count, planned_count));

  const auto trials = select_variant(record.trials, variants.front());
  auto recommendation =
      options.goal ? recommend_for_goal(trials, *options.goal, options.current, finished_count == planned_count)
                   : recommend_for_peak(experiment, trials, probes, variants.front(), Clock::now() - start);
  recommendation.cpu_budget = experiment.get_cpu_budget().target;
  if (profile) search::apply_task_profile(*profile, recommendation);
  experiment.add_recommendation(std::move(recommendation));
}

}  // namespace pooltune::application
