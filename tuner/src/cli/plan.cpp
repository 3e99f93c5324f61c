#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "application/plan.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"
#include "cli/command.hpp"
#include "cli/scenario.hpp"
#include "cli/sizes.hpp"
#include "cli/sizing_options.hpp"
#include "cli/workload_options.hpp"
#include "domain/configuration.hpp"
#include "model/task.hpp"
#include "pool/settings.hpp"
#include "record/json.hpp"
#include "system/topology.hpp"

namespace pooltune::cli {
namespace {

struct PlanOptions {
  ShapeOptions shape;
  Path run;
  std::string group;
  Path scenario;
  Path xml;
  std::optional<Range<int>> size;
  Configuration pool{.queue = "unbounded", .policy = "abort", .growth = "queue-first"};
  SizingOptions sizing;
};

std::vector<application::PlannedPool> load_pools(PlanOptions& options) {
  const auto shape = options.shape.get_shape();
  const auto goal = options.sizing.goal.get_goal();
  if (static_cast<int>(shape.has_value()) + static_cast<int>(!options.run.empty()) +
          static_cast<int>(!options.scenario.empty()) !=
      1) {
    throw InputError("plan needs one of: --cpu and --wait, a saved run, or --scenario FILE");
  }
  if (shape) return {{model::format_task_shape(*shape), *shape, goal}};
  if (!options.scenario.empty()) {
    if (goal) throw InputError("--rate: each pool of a scenario has its own rate, in the file");
    const auto scenario = parse_file(options.scenario, mebibyte, parse_scenario);
    if (!options.sizing.search.cpus) options.sizing.search.cpus = scenario.cpus;
    return scenario.pools;
  }
  return {application::extract_pool(load_record(options.run), options.group, goal)};
}

ExitStatus run_plan(PlanOptions& options, const std::vector<std::string>& command_line) {
  auto& search = options.sizing.search;
  options.sizing.seed = options.sizing.seed.value_or(application::default_prediction_seed);
  auto builder = options.sizing.start_record(command_line, {options.run, options.scenario, options.xml});
  const auto pools = load_pools(options);
  for (const auto& pool : pools) {
    if (pool.shape.get_total_time() < std::chrono::nanoseconds(10))
      throw InputError(pool.name + ": a task must take at least 10ns");
  }
  if (!options.xml.empty() || !search.cpus)
    builder.record.topology = options.xml.empty() ? system::detect_topology() : system::load_topology(options.xml, {});
  const double cpus =
      (search.cpus ? *search.cpus : builder.record.topology->effective_cpus.value_or(1)) * search.utilization;
  if (cpus < 0.01 || cpus > 100'000) throw InputError("--cpus: expected from 0.01 to 100,000");
  if (options.size) {
    if (options.sizing.output.get_emit_format())
      throw InputError("--emit prints a recommendation, and --size asks for none");
    if (options.sizing.check) throw InputError("--check compares with a recommendation, and --size asks for none");
    if (pools.size() > 1) throw InputError("--size is for one pool, and the scenario has several");
    std::tie(options.pool.core, options.pool.size) = std::pair(options.size->low, options.size->high);
    if (pools.front().goal) options.pool.load = pools.front().goal->load;
    application::plan_configuration(pools.front(), options.pool, cpus, builder);
  } else {
    if (options.pool != PlanOptions().pool)
      throw InputError("--queue, --policy and --growth describe one pool, so they need --size");
    application::run_plan(pools, cpus, search.current, builder);
  }
  options.sizing.output.write_record(builder.finish_record());
  return get_sizing_status(builder.record, options.sizing.check);
}

}  // namespace

Command make_plan_command() {
  const auto options = std::make_shared<PlanOptions>();
  Command command{"plan", "Predict a size without running anything, for this or another machine",
                  "pooltune plan --cpu 2ms --wait 30ms --cpus 16 --rate 4000/s --slo p99=60ms"};
  command.add_option("RUN", "FILE", "Take W and S from a saved run", options->run);
  command.add_option("--group", "NAME", "Which workload or thread group of that run", options->group);
  options->shape.declare_options(command);
  command.add_option("--scenario,--config", "FILE", "Several pools on one machine, a section each", options->scenario);
  options->sizing.goal.declare_options(command);
  options->sizing.declare_prediction_options(command, application::max_planned_threads);
  command.add_option("--xml", "FILE", "Take the CPUs from `lstopo --of xml`", options->xml);
  command.add_option("--size", "K", "Predict for this size, or core:max", options->size, [](const std::string& text) {
    const auto pools = parse_pool_sizes(text, application::max_planned_threads);
    if (pools.size() != 1) throw InputError("expected one size");
    return pools.front();
  });
  command.add_option("--queue,--queues", "KIND", "With --size: bounded:N, unbounded (default) or synchronous",
                     options->pool.queue, make_validating_parser(pool::parse_queue));
  command.add_option("--policy,--policies", "NAME", "With --size: the rejection policy (default abort)",
                     options->pool.policy, make_validating_parser(pool::parse_rejection));
  command.add_option("--growth", "KIND", "With --size: queue-first (default) or threads-first", options->pool.growth,
                     make_validating_parser(pool::parse_growth));
  options->sizing.output.declare_options(command);
  options->sizing.output.declare_emit_options(command);
  command.run = [options](const std::vector<std::string>& command_line) { return run_plan(*options, command_line); };
  return command;
}

}  // namespace pooltune::cli
