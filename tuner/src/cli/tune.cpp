#include <memory>
#include <string>
#include <vector>

#include "application/tune.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "cli/http_options.hpp"
#include "cli/sizes.hpp"
#include "cli/sizing_options.hpp"
#include "emit/emit.hpp"
#include "target/command_target.hpp"

namespace pooltune::cli {
namespace {

struct TuneOptions {
  application::TuneRequest request;
  bool counts_connections = false;
  HttpOptions http;
  SizingOptions sizing;
};

ExitStatus run_tune(TuneOptions& options, const std::vector<std::string>& command_line) {
  auto& request = options.request;
  request.http_request = options.http.get_request();
  if (request.program.command.empty())
    throw InputError("tune needs a command after --, such as: pooltune tune -- make -j{n}");
  if (!request.program.has_placeholder("n"))
    throw InputError("the command needs {n} where the size goes, such as -j{n}");
  if (!request.worker_counts.empty() && !request.program.has_placeholder("workers"))
    throw InputError("--workers needs {workers} in the command");
  if (request.scoring.lower_is_better && !request.scoring.metric)
    throw InputError("--lower-is-better needs --metric; for wall time, lower already is");
  if (request.http_request && request.scoring.metric)
    throw InputError("--metric cannot go with --url: a server is scored by its replies");
  if (!request.http_request && options.sizing.goal.get_goal())
    throw InputError("--rate needs --url: a command sets its own rate");
  if (!request.http_request && options.sizing.search.duration)
    throw InputError("--duration needs --url: a command runs to its end. --timeout limits that");
  if (options.sizing.goal.get_goal() && request.program.has_placeholder("workers"))
    throw InputError("--rate searches {n} alone; put a number in place of {workers}");
  request.roles = infer_command_roles(request.program.command);
  if (options.counts_connections) request.roles.size_role = ParameterRole::connections;
  if (options.sizing.output.get_emit_format() == emit::Format::hikari &&
      request.roles.size_role != ParameterRole::connections)
    throw InputError(std::string(emit::hikari_needs_connections_message));
  return options.sizing.run_measurement(command_line, [&](auto& builder, auto& progress) {
    application::run_tune(request, options.sizing.search, builder, progress);
  });
}

}  // namespace

Command make_tune_command() {
  const auto options = std::make_shared<TuneOptions>();
  auto& program = options->request.program;
  auto& scoring = options->request.scoring;
  Command command{"tune", "Size any program or server: the command follows --, with {n} for the size",
                  "pooltune tune --metric 'events per second: *([0-9.]+)' -- sysbench cpu --time=1 --threads={n} run"};
  command.trailing = &program.command;
  command.add_option("--sizes", "SIZES", "The sizes to search (default 1..1024)", options->sizing.search.sizes,
                     parse_sizes);
  command.add_option("--workers", "SIZES", "The values of {workers} to try (default: N/2, N and 1.5 N)",
                     options->request.worker_counts, parse_sizes);
  command.add_option("--metric", "REGEX", "Score by the last match in the output (default: by wall time)",
                     scoring.metric,
                     [](const std::string& text) { return target::MetricParser(Command::require_non_empty(text)); });
  command.add_flag("--lower-is-better", "A smaller metric is the better one", scoring.lower_is_better);
  command.add_flag("--connections", "{n} counts database connections, as it does for pgbench",
                   options->counts_connections);
  command.add_option("--warmup", "N", "Runs to discard first (default 1; 0 for a server)",
                     options->request.warm_up_count,
                     [](const std::string& text) { return parse_integer(text, 0, 100); });
  command.add_option("--prepare", "COMMAND", "Run this before each trial, untimed", program.prepare);
  command.add_option("--timeout", "TIME", "Fail a run, or a server's start, that takes longer", program.timeout,
                     parse_positive_time);
  command.add_option("--max-memory", "MIB", "Stay under this many MiB (default: 80% of what there is)",
                     options->sizing.search.max_memory_bytes,
                     [](const std::string& text) { return parse_positive(text) * mebibyte; });
  options->http.declare_options(command, "The command is a server: load this URL");
  options->sizing.declare_options(command);
  options->sizing.output.declare_emit_options(command);
  command.run = [options](const std::vector<std::string>& command_line) { return run_tune(*options, command_line); };
  return command;
}

}  // namespace pooltune::cli
