#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "application/paired_commands.hpp"
#include "base/errors.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "cli/sizes.hpp"
#include "cli/sizing_options.hpp"
#include "compare/results.hpp"
#include "compare/verdicts.hpp"
#include "record/comparison.hpp"
#include "record/record.hpp"

namespace pooltune::cli {
namespace {

struct CompareOptions {
  application::PairedCommands paired;
  bool run = false;
  bool inconclusive_fails = true;
  std::optional<Seconds> budget;
  std::optional<std::uint64_t> seed;
  OutputOptions output;
};

ExitStatus get_comparison_status(const Record& record, bool inconclusive_fails) {
  if (record.interrupted) return ExitStatus::interrupted;
  const auto has_verdict = [&](Verdict verdict) {
    return std::ranges::any_of(record.comparisons, [&](const Comparison& comparison) {
      return comparison.verdict == verdict && comparison.affects_exit_status();
    });
  };
  if (has_verdict(Verdict::failed) || has_verdict(Verdict::regressed)) return ExitStatus::check_failed;
  const bool compared = std::ranges::any_of(record.comparisons,
                                            [](const Comparison& comparison) { return comparison.before.has_value(); });
  return (has_verdict(Verdict::inconclusive) || !compared) && inconclusive_fails ? ExitStatus::inconclusive
                                                                                 : ExitStatus::done;
}

ExitStatus run_compare(CompareOptions& options, const std::vector<std::string>& command_line) {
  auto& paired = options.paired;
  if (!options.run && (paired.use_wall_time || options.budget))
    throw InputError("--wall and --budget are for commands, so they need --run");
  auto builder = options.output.start_record(command_line, {paired.commands[0], paired.commands[1]}, options.seed);
  if (options.run) {
    paired.budget = options.budget.value_or(paired.budget);
    ProgressDisplay progress;
    application::compare_commands(paired, builder, progress);
  } else {
    const auto before = compare::load_results(paired.commands[0]);
    const auto after = compare::load_results(paired.commands[1]);
    builder.record.comparisons = compare::compare_results(before, after, paired.gates, compare::Design::unpaired);
    builder.record.notes = compare::list_comparability_warnings(before, after, compare::Design::unpaired);
  }
  options.output.write_record(builder.finish_record());
  return get_comparison_status(builder.record, options.inconclusive_fails);
}

double parse_threshold(std::string_view text) {
  if (!text.ends_with('%') && to_number(text) >= 1)
    throw InputError(fmt::format("write {}% if that is a percentage", text));
  return parse_fraction(text);
}

}  // namespace

Command make_compare_command() {
  const auto options = std::make_shared<CompareOptions>();
  auto& paired = options->paired;
  Command command{"compare", "Check for a performance regression",
                  "pooltune compare --run 'old/my_bench' 'new/my_bench'"};
  command.add_option("OLD", "TEXT", "A saved file or a directory of them; with --run, a command", paired.commands[0])
      .required = true;
  command.add_option("NEW", "TEXT", "The same, for the new side", paired.commands[1]).required = true;
  command.add_flag("--run", "Run Google Benchmark programs or sweeps in randomised pairs", options->run);
  command.add_flag("--wall", "With --run: time any two commands whole", paired.use_wall_time);
  command.add_option("--threshold", "SHARE", "The change that counts as a regression (default 5%)",
                     paired.gates.threshold, parse_threshold);
  const auto add_gate = [&gates = paired.gates](const std::string& text) {
    const auto equals = text.rfind('=');
    if (equals == std::string::npos) throw InputError("expected a metric and its threshold, such as p99=20%");
    gates.named[text.substr(0, equals)] = parse_threshold(std::string_view(text).substr(equals + 1));
  };
  command.arguments.push_back(
      {"--gate", "METRIC=SHARE", "Also gate on this metric, such as p99=20%", add_gate, false, true});
  command.add_option("--inconclusive", "WHAT", "fail (default: exit 3) or warn", options->inconclusive_fails,
                     [](const std::string& text) {
                       if (text != "fail" && text != "warn") throw InputError("expected one of fail, warn");
                       return text == "fail";
                     });
  command.add_option("--budget", "TIME", "With --run: a limit on the whole comparison (default 2m)", options->budget,
                     parse_budget);
  command.add_option("--seed", "N", "Repeat the order of the runs", options->seed, parse_seed);
  options->output.declare_options(command);
  command.run = [options](const std::vector<std::string>& command_line) { return run_compare(*options, command_line); };
  return command;
}

}  // namespace pooltune::cli
