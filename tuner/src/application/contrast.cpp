#include "application/contrast.hpp"

#include <algorithm>

#include "domain/labels.hpp"
#include "load/open_loop.hpp"
#include "model/configuration.hpp"
#include "stats/random.hpp"

namespace pooltune::application {

void run_contrasts(Experiment& experiment, const Recommendation& recommendation,
                   const std::vector<Configuration>& pools) {
  if (!recommendation.size || !recommendation.throughput || !recommendation.service || !recommendation.wait) return;
  auto recommended = model::make_fixed_configuration(*recommendation.size);
  recommended.name = "recommended";
  if (recommendation.queue_capacity) recommended.queue = format_queue(recommendation.queue_capacity);
  std::vector configurations{recommended};
  configurations.insert(configurations.end(), pools.begin(), pools.end());
  if (pools.size() > 1) {
    auto& together = configurations.emplace_back(Configuration{.layout = Layout::separate_pools, .name = "together"});
    for (const auto& pool : pools) together.size += pool.size;
  }

  const auto& options = experiment.get_options();
  auto& record = experiment.get_builder().record;
  const Load load =
      options.goal ? options.goal->load : Load{std::min(0.9 * *recommendation.throughput, load::max_measured_rate)};
  const Seconds task_time = *recommendation.service + *recommendation.wait;
  experiment.set_default_budget(std::chrono::hours(24));
  experiment.set_budget_share(1);
  experiment.set_expected_trial_count(static_cast<int>(configurations.size()));
  // Half of each trial's time is left for its warm-up and drain.
  const Seconds max_window = experiment.get_remaining_time() / (2 * configurations.size());
  const load::TrialOptions trial_options{
      .duration = options.duration.value_or(std::min(load::choose_open_loop_window(load, task_time), max_window)),
      .task_time = task_time,
      .seed = stats::mix_bits(record.seed)};
  for (auto& configuration : configurations) {
    configuration.load = load;
    if (experiment.run_trial(configuration, trial_options, &Record::contrasts) || record.interrupted) continue;
    record.notes.push_back("The budget ran out before the settings of " + *configuration.name + " were measured.");
  }
}

}  // namespace pooltune::application
