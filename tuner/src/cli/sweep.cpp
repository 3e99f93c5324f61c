#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "application/sweep.hpp"
#include "base/errors.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "cli/sizes.hpp"
#include "cli/sizing_options.hpp"
#include "cli/workload_options.hpp"
#include "model/configuration.hpp"
#include "pool/settings.hpp"

namespace pooltune::cli {
namespace {

struct SweepOptions {
  WorkloadOptions workloads;
  application::SweepGrid grid;
  SizingOptions sizing;
};

template <class Parse>
auto make_list_parser(Parse parse, std::string all) {
  return
      [parse, all = std::move(all)](const std::string& text) { return parse_list(text == "all" ? all : text, parse); };
}

std::vector<bool> parse_pinning(const std::string& text) {
  if (text == "both") return {false, true};
  if (text != "on" && text != "off") throw InputError("expected one of off, on, both");
  return {text == "on"};
}

void run_sweep(const SweepOptions& options, application::RecordBuilder& builder, application::Progress& progress) {
  if (!options.workloads.has_workload())
    throw InputError("sweep needs work to run: --workload NAME, or --cpu and --wait");
  if (!options.grid.pools.empty()) require_thread_capacity(options.grid.pools.front().high);
  const auto workloads = options.workloads.make_workloads(builder.record);
  if (workloads.size() > 1) throw InputError("--workload: sweep runs one workload at a time");
  auto grid = options.grid;
  grid.loads = options.sizing.goal.list_loads();
  if (grid.long_tasks.share > 0 && grid.loads.empty())
    throw InputError("--long compares waits in a queue, so it needs --rate");
  application::run_sweep(workloads.front(), grid, options.sizing.search, builder, progress);
}

}  // namespace

Command make_sweep_command() {
  const auto options = std::make_shared<SweepOptions>();
  auto& grid = options->grid;
  const auto default_queue = *model::make_fixed_configuration(1).queue;
  Command command{"sweep", "Measure throughput and latency across pool configurations",
                  "pooltune sweep --cpu 1ms --wait 9ms --sizes 4,16,24,64 --queues all --out run.json"};
  options->workloads.declare_options(command);
  command.add_option(
      "--sizes", "SIZES", "Such as 1,2,4 or 1..64, or core:max pairs such as 4:16 (default: a geometric series)",
      grid.pools,
      [](const std::string& text) { return parse_pool_sizes(text, application::SearchOptions::max_measured_size); });
  command.add_option("--queues", "LIST", "all, or any of bounded:N, unbounded, synchronous, priority, priority:N",
                     grid.queues,
                     make_list_parser(pool::parse_queue, default_queue + ",unbounded,synchronous,priority"));
  command.add_option("--policies", "LIST", "all, or any of abort, caller-runs, discard, discard-oldest, block",
                     grid.policies,
                     make_list_parser(pool::parse_rejection, "abort,caller-runs,discard,discard-oldest,block"));
  command.add_option("--growth", "LIST", "all, queue-first (the JDK's; default) or threads-first (Tomcat's)",
                     grid.growths, make_list_parser(pool::parse_growth, "queue-first,threads-first"));
  command.add_option("--pin", "WHEN", "Pin each thread to one CPU: off (default), on or both", grid.pinnings,
                     parse_pinning);
  command.add_option("--baseline", "NAME", "Also run without a pool: thread-per-task", grid.thread_per_task,
                     [](const std::string& text) {
                       if (text != "thread-per-task") throw InputError("expected thread-per-task");
                       return true;
                     });
  command.add_option("--long", "SHARE", "Make this share of tasks long, and compare FIFO, priority and two pools",
                     grid.long_tasks.share, [](const std::string& text) {
                       if (parse_fraction(text) >= 1) throw InputError("expected less than 100%");
                       return parse_fraction(text);
                     });
  command.add_option("--long-factor", "N", "A long task is this many short ones (default 20)", grid.long_tasks.factor,
                     [](const std::string& text) { return parse_integer(text, 2, 100'000); });
  command.add_option("--repeats", "N", "Runs of each configuration (default 3)", grid.repeat_count,
                     [](const std::string& text) { return parse_integer(text, 1, 1000); });
  options->sizing.declare_options(command);
  command.run = [options](const std::vector<std::string>& command_line) {
    return options->sizing.run_measurement(
        command_line, [&](auto& builder, auto& progress) { run_sweep(*options, builder, progress); });
  };
  return command;
}

}  // namespace pooltune::cli
