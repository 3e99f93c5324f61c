#include "cli/sizing_options.hpp"

#include "base/errors.hpp"
#include "cli/progress.hpp"
#include "cli/sizes.hpp"
#include "load/open_loop.hpp"
#include "system/topology.hpp"

namespace pooltune::cli {
namespace {

double parse_utilization(const std::string& text) {
  const double share = parse_fraction(text);
  if (share <= 0 || share > 1) throw InputError("utilization must be above 0 and at most 100%");
  return share;
}

}  // namespace

Seconds parse_budget(const std::string& text) {
  const auto budget = parse_positive_time(text);
  set_read_deadline(Clock::now() + to_ticks(budget));
  return budget;
}

void SizingOptions::declare_prediction_options(Command& command, int max_size) {
  command.add_option("--cpus", "N", "Size for this many CPUs, such as 0.5 (default: all that are allowed)", search.cpus,
                     parse_positive);
  command.add_option("--utilization", "SHARE", "The share of those CPUs to fill, such as 80% (default 100%)",
                     search.utilization, parse_utilization);
  command.add_option("--current", "K", "The size in use, to compare with", search.current,
                     [max_size](const std::string& text) { return parse_size(text, max_size); });
  command.add_flag("--check", "Exit 1 if the current size is not right, and 3 if that cannot be determined", check);
  command.add_option("--seed", "N", "Repeat a run's random choices", seed, parse_seed);
}

void SizingOptions::declare_options(Command& command) {
  goal.declare_options(command);
  declare_prediction_options(command, application::SearchOptions::max_measured_size);
  command.add_option("--budget", "TIME",
                     "A limit on the whole run (default: from 1m for recommend, 15m for tune, none for sweep)",
                     search.budget, parse_budget);
  command.add_option("--duration", "TIME", "Each trial's window (default: until the result is precise)",
                     search.duration, parse_positive_time);
  output.declare_options(command);
}

application::RecordBuilder SizingOptions::start_record(const std::vector<std::string>& command_line,
                                                       const std::vector<Path>& inputs) {
  if (check && !search.current) throw InputError("--check needs the size to check: add --current K");
  return output.start_record(command_line, inputs, seed);
}

ExitStatus SizingOptions::run_measurement(const std::vector<std::string>& command_line, const Measure& measure) {
  search.goal = goal.get_goal(command_line.at(1) == "sweep");
  for (const auto& load : goal.list_loads()) {
    if (load->rate > load::max_measured_rate)
      throw InputError("--rate: at most 5M/s can be run; plan predicts for more");
  }
  // Any argument of a tuned command may name a file that it reads.
  std::vector<Path> inputs(std::ranges::find(command_line, "--"), command_line.end());
  std::error_code absent;
  std::erase_if(inputs, [&](const Path& input) { return !std::filesystem::is_regular_file(input, absent); });
  auto builder = start_record(command_line, inputs);
  builder.record.topology = system::detect_topology();
  {
    ProgressDisplay progress;
    measure(builder, progress);
  }
  output.write_record(builder.finish_record());
  return get_sizing_status(builder.record, check);
}

}  // namespace pooltune::cli
