#include "application/recommend.hpp"

#include "application/contrast.hpp"
#include "application/size_search.hpp"
#include "target/pool_target.hpp"

namespace pooltune::application {

void run_recommend(const std::vector<workload::Workload>& workloads, const std::vector<Configuration>& configured_pools,
                   const SearchOptions& options, RecordBuilder& builder, Progress& progress) {
  constexpr double search_share = 0.6;  // of --budget, where contrasts follow
  // Several workloads share one default budget, so that a first run is short.
  const auto budget =
      workloads.size() > 1 ? options.budget.value_or(std::chrono::seconds(28) * workloads.size()) : options.budget;
  const auto start = Clock::now();
  for (std::size_t index = 0; index < workloads.size() && !builder.record.interrupted; ++index) {
    // Time that one workload does not use passes to the next.
    auto workload_options = options;
    if (budget) workload_options.budget = (*budget - (Clock::now() - start)) / (workloads.size() - index);
    target::PoolTarget target(workloads[index], builder.record.topology.value(), {}, configured_pools);
    Experiment experiment(target, workload_options, builder, progress);
    if (options.budget && !configured_pools.empty()) experiment.set_budget_share(search_share);
    const auto& recommendation = experiment.add_recommendation(find_size(experiment));
    if (!configured_pools.empty()) run_contrasts(experiment, recommendation, configured_pools);
  }
}

}  // namespace pooltune::application
