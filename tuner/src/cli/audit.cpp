#include <algorithm>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "application/audit_baseline.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "cli/goal_options.hpp"
#include "cli/output.hpp"
#include "cli/workload_options.hpp"
#include "record/audit.hpp"
#include "record/json.hpp"
#include "record/record.hpp"
#include "spring/audit.hpp"
#include "spring/environment.hpp"

namespace pooltune::cli {
namespace {

struct AuditOptions {
  Path file;
  std::vector<std::string> profiles;
  std::optional<int> core;
  std::optional<std::string> max;
  std::optional<std::string> queue;
  ShapeOptions shape;
  GoalOptions goal;
  std::optional<double> cpus;
  Path run;
  std::string pool;
  bool check = false;
  OutputOptions output;
};

std::optional<int> parse_bound(const std::string& text) {
  constexpr int unbounded = std::numeric_limits<int>::max();
  if (text == "synchronous") return 0;
  const int bound = text == "unbounded"
                        ? unbounded
                        : parse_integer(text.starts_with("bounded:") ? text.substr(8) : text, 0, unbounded);
  return bound == unbounded ? std::nullopt : std::optional(bound);
}

std::optional<AuditBaseline> make_baseline(const AuditOptions& options) {
  const auto shape = options.shape.get_shape();
  const auto goal = options.goal.get_goal();
  if (shape && !options.run.empty()) throw InputError("--run cannot go with --cpu and --wait");
  if (!shape && options.run.empty()) {
    if (goal || options.check || !options.pool.empty())
      throw InputError("--rate, --check and --pool need the task: give --cpu and --wait, or --run");
    return std::nullopt;
  }
  const auto saved = shape ? Record() : load_record(options.run);
  auto baseline = application::make_audit_baseline(shape, saved, goal, options.cpus);
  baseline.pool = options.pool;
  return baseline;
}

ExitStatus get_audit_status(const Record& record, bool check, const std::optional<AuditBaseline>& baseline) {
  const auto has_finding = [&](std::string_view rule) {
    return std::ranges::count(record.findings, rule, &Finding::rule) > 0;
  };
  if (std::ranges::count(record.findings, Severity::error, &Finding::severity) > 0) return ExitStatus::check_failed;
  if (!check) return ExitStatus::done;
  if (baseline->recommendation.is_inconclusive()) {
    throw MeasurementError("--check: the run is not verified, because " +
                           baseline->recommendation.unverified_explanation.value_or("it has no result"));
  }
  if (has_finding("too-small") || has_finding("too-large") || has_finding("out-of-reach"))
    return ExitStatus::check_failed;
  if (has_finding("right-size")) return ExitStatus::done;
  throw MeasurementError("--check: the settings give no size to check, for any pool or for the one that --pool names");
}

ExitStatus run_audit(AuditOptions& options, const std::vector<std::string>& command_line) {
  if (options.file.empty() != options.core.has_value() || (!options.core && (options.max || options.queue))) {
    throw InputError("audit needs a file, or --core with --max and --queue, and not both");
  }
  auto builder = options.output.start_record(command_line, {options.file, options.run});
  const auto baseline = make_baseline(options);
  if (options.core) {
    spring::audit_executor(*options.core, options.max ? parse_bound(*options.max) : options.core,
                           parse_bound(options.queue.value_or("unbounded")), baseline, builder.record);
  } else {
    const auto environment = spring::Environment::load(options.file, options.profiles);
    spring::audit_settings(environment, baseline, builder.record);
    if (!options.profiles.empty() && !environment.is_profile_used())
      builder.record.notes.emplace_back("No part of the file, and no file beside it, is for that profile.");
  }
  options.output.write_record(builder.finish_record());
  return get_audit_status(builder.record, options.check, baseline);
}

}  // namespace

Command make_audit_command() {
  const auto options = std::make_shared<AuditOptions>();
  Command command{"audit", "Find faults in the pools of a Spring Boot configuration",
                  "pooltune audit application.yml --profile prod"};
  command.add_option("FILE", "FILE", "application.properties or application.yml", options->file);
  declare_profile_option(command, options->profiles);
  command.add_option("--core", "K", "Check an executor that is defined in code: its core size", options->core,
                     [](const std::string& text) { return parse_integer(text, 0, 1'000'000); });
  command.add_option("--max", "K", "Its maximum, or unbounded (default: the core size)", options->max,
                     make_validating_parser(parse_bound));
  command.add_option("--queue", "K", "Its queue's capacity, or unbounded (default)", options->queue,
                     make_validating_parser(parse_bound));
  options->shape.declare_options(command);
  options->goal.declare_options(command);
  command.add_option("--cpus", "N", "The CPUs to predict the right size for (default: this machine's)", options->cpus,
                     parse_positive);
  command.add_option("--run", "FILE", "Compare the pools with this saved run's answer", options->run);
  command.add_option("--pool", "PREFIX", "The one pool that the task or the run is for (default: all)", options->pool);
  command.add_flag("--check", "Exit 1 for a wrong size, as for an error, and 3 if no size can be checked",
                   options->check);
  options->output.declare_options(command);
  command.run = [options](const std::vector<std::string>& command_line) { return run_audit(*options, command_line); };
  return command;
}

}  // namespace pooltune::cli
