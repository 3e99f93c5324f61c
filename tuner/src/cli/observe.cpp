#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "application/observe.hpp"
#include "base/errors.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "cli/goal_options.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"

namespace pooltune::cli {

Command make_observe_command() {
  struct Options {
    application::ObserveRequest request;
    OutputOptions output;
  };
  const auto options = std::make_shared<Options>();
  auto& request = options->request;
  Command command{"observe", "Sample a running process, and give W/S for each of its pools",
                  "pooltune observe --pid 4242 --duration 30s"};
  command
      .add_option("--pid", "PID", "The process to sample", request.pid,
                  [](const std::string& text) { return parse_integer(text, 1, std::numeric_limits<pid_t>::max()); })
      .required = true;
  command.add_flag("--children", "Also sample its descendants, as for a pre-forked server", request.include_children);
  command.add_option("--group", "NAME", "Only the threads of this name", request.traffic.group);
  command.add_option("--duration", "TIME", "How long to sample (default 10s)", request.duration, parse_positive_time);
  command.add_option("--rate", "RATE", "The tasks that the group serves now, such as 200/s", request.traffic.rate,
                     parse_rate);
  command.add_option("--latency", "TIME", "Their mean time on a thread; with --rate it narrows W/S",
                     request.traffic.latency, parse_positive_time);
  command.add_flag("--jvm", "Narrow W/S with thread dumps from jcmd, each a brief pause", request.use_thread_dumps);
  command.add_option("--peak-rate", "RATE", "Size the group for this rate", request.peak_rate, parse_rate);
  command.add_option("--slo", "GOAL", "The latency to keep at the peak rate, such as p99=50ms", request.slo, parse_slo);
  command.add_option("--cpus", "N", "Size for this many CPUs (default: the process's own limit)", request.cpus,
                     parse_positive);
  options->output.declare_options(command);
  options->output.declare_emit_options(command);
  command.run = [options, &request](const std::vector<std::string>& command_line) {
    if (request.traffic.latency && !request.traffic.rate)
      throw InputError("--latency needs --rate: their product is the busy threads");
    if (request.slo && !(request.peak_rate && request.traffic.rate))
      throw InputError("--slo needs --rate and --peak-rate");
    if (request.peak_rate < request.traffic.rate && request.peak_rate)
      throw InputError("--peak-rate is below the present --rate");
    if (options->output.get_emit_format() && (request.traffic.group.empty() || !request.peak_rate))
      throw InputError("--emit needs --group and --peak-rate: a sample taken at low load would undersize the pool");
    auto builder = options->output.start_record(command_line);
    {
      ProgressDisplay progress;
      application::run_observe(request, builder, progress);
    }
    options->output.write_record(builder.finish_record());
    return get_sizing_status(builder.record, false);
  };
  return command;
}

}  // namespace pooltune::cli
