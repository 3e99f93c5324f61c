#include "application/tune.hpp"

#include <cmath>
#include <memory>

#include "application/size_search.hpp"
#include "target/server_target.hpp"

namespace pooltune::application {
namespace {

search::ParameterRange make_worker_range(const TuneRequest& request, int cpu_count) {
  if (!request.worker_counts.empty()) return {"workers", request.worker_counts};
  search::ParameterRange range{"workers", {cpu_count, cpu_count + std::max(1, cpu_count / 2)}, true};
  if (cpu_count > 1) range.values.push_back(cpu_count / 2);
  return range;
}

}  // namespace

void run_tune(TuneRequest request, SearchOptions options, RecordBuilder& builder, Progress& progress) {
  auto& record = builder.record;
  const auto& topology = record.topology.value();
  const auto cpu_count =
      static_cast<int>(std::ceil(search::make_cpu_budget(topology, options.cpus, options.utilization).target));
  // Affinity enforces the whole CPUs of --cpus. The search applies any remaining fraction as a throughput ceiling.
  if (options.cpus && std::ceil(*options.cpus) < static_cast<double>(topology.cpus.size()))
    request.program.cpus.assign(topology.cpus.begin(),
                                topology.cpus.begin() + static_cast<int>(std::ceil(*options.cpus)));
  if (request.program.has_placeholder("workers")) options.parameters = {make_worker_range(request, cpu_count)};
  options.warm_up_count = request.warm_up_count.value_or(request.http_request ? 0 : 1);

  options.is_warm_up_required = request.warm_up_count.has_value();

  std::unique_ptr<target::Target> target;
  if (request.http_request) {
    target = std::make_unique<target::ServerTarget>(request.program, *request.http_request, topology);
  } else {
    target = std::make_unique<target::CommandTarget>(request.program, request.scoring, topology);
    record.score_name = !request.scoring.metric           ? "wall time"
                        : request.scoring.lower_is_better ? "metric (lower is better)"
                                                          : "metric";
  }
  Experiment experiment(*target, options, builder, progress);
  auto recommendation = find_size(experiment);
  recommendation.size_role = request.roles.size_role;
  recommendation.fixed_process_count = request.roles.fixed_process_count;
  if (recommendation.limited_by == Bottleneck::harness)
    recommendation.notes.emplace_back(
        "The load generator is the bottleneck. Give the server a heavier request, or more CPUs.");
  experiment.add_recommendation(std::move(recommendation));
}

}  // namespace pooltune::application
