#include "application/paired_commands.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "base/temporary_directory.hpp"
#include "base/text.hpp"
#include "compare/rounds.hpp"
#include "system/subprocess.hpp"

namespace pooltune::application {
namespace {

using namespace std::chrono_literals;

/// Many short processes detect a change sooner than a few long ones: most of the noise is between processes.
constexpr const char* short_run_option = "--benchmark_min_time=0.02";

/// A pattern for exactly these names. Empty if it would be too long for a command line.
std::string make_benchmark_filter(const std::vector<std::string>& names) {
  std::vector<std::string> patterns;
  for (const auto& name : names) {
    auto& pattern = patterns.emplace_back();
    for (const char character : name) {
      if (std::string_view("\\^$.|?*+()[{").find(character) != std::string_view::npos) pattern += '\\';
      pattern += character;
    }
  }
  const auto filter = "^(" + join(patterns, "|") + ")$";
  return names.empty() || filter.size() > 20'000 ? "" : filter;
}

/// Results go to a file, so that the program's other output cannot corrupt them.
system::CommandLine add_output_options(system::CommandLine command, const Path& file,
                                       const std::vector<std::string>& names) {
  const auto has_option = [&](std::string_view prefix) {
    return std::ranges::any_of(command, [&](const auto& argument) { return argument.starts_with(prefix); });
  };
  if (std::ranges::count(command, "sweep") > 0) {
    if (!has_option("--repeats")) command.emplace_back("--repeats=1");
    command.push_back("--out=" + file.string());
    return command;
  }
  if (!has_option("--benchmark_min_time")) command.emplace_back(short_run_option);
  if (const auto filter = make_benchmark_filter(names); !filter.empty())
    command.push_back("--benchmark_filter=" + filter);
  command.insert(command.end(),
                 {"--benchmark_format=json", "--benchmark_out_format=json", "--benchmark_out=" + file.string()});
  return command;
}

class PairRunner {
 public:
  PairRunner(const PairedCommands& paired, RecordBuilder& builder, Progress& progress)
      : paired_(paired), builder_(builder), progress_(progress) {}

  /// As typed, so that no variable's value enters the record.
  std::string get_benchmark_name() const { return redact_command_text(paired_.commands[1]); }
  const std::optional<std::string>& get_new_side_failure() const noexcept { return new_side_failure_; }

  std::optional<compare::Results> run_side(bool is_new, const std::vector<std::string>& names) {
    const auto& command = commands_[is_new ? 1 : 0];
    const auto results_path = directory_.get_path() / "results.json";
    progress_.start_activity(fmt::format("pair {}", run_count_++ / 2 + 1), deadline_ - Clock::now());
    std::filesystem::remove(results_path);
    system::Subprocess process(paired_.use_wall_time ? command : add_output_options(command, results_path, names));
    if (!wait_for_success(process, is_new)) return std::nullopt;
    compare::Results results;
    if (paired_.use_wall_time) {
      results[get_benchmark_name()].metrics["real_time"] = {"s", false, true, {process.get_elapsed_time().count()}};
      return results;
    }
    try {
      const auto saved = try_read_file(results_path).value_or("");
      return compare::parse_results(saved.empty() ? process.get_output() : saved);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{} gave no benchmark results ({}); to time it whole, add --wall", command.front(),
                                   error.what()));
    }
  }

 private:
  bool wait_for_success(system::Subprocess& process, bool is_new) {
    const Seconds remaining = deadline_ - Clock::now();
    const bool has_reference = is_new && longest_run_;
    bool exited = false;
    try {
      exited = process.run_to_completion(has_reference ? std::min(remaining, 20 * *longest_run_ + 5s) : remaining, [&] {
        throw_if_interrupted();
        progress_.refresh_display();
      });
    } catch (const Interrupted&) {
      builder_.record.interrupted = true;
      return false;
    }
    const auto elapsed = process.get_elapsed_time();
    if (!exited) {
      if (has_reference && elapsed > 4 * *longest_run_ + 1s)
        new_side_failure_ = "it had not ended after " + format_time(elapsed);
      return false;
    }
    longest_run_ = std::max(longest_run_.value_or(0s), elapsed);
    const auto failure = process.get_failure();
    if (!failure) return true;
    const auto cause = *failure + ": " + builder_.redactor.redact_output(process.get_output_tail());
    if (!is_new) throw MeasurementError("the old command failed, so there is nothing to compare with: " + cause);
    new_side_failure_ = cause;
    return false;
  }

  const PairedCommands& paired_;
  RecordBuilder& builder_;
  Progress& progress_;
  const std::array<system::CommandLine, 2> commands_{system::split_command(paired_.commands[0]),
                                                     system::split_command(paired_.commands[1])};
  const TemporaryDirectory directory_;
  const Clock::time_point deadline_ = Clock::now() + to_ticks(paired_.budget);
  int run_count_ = 0;
  std::optional<Seconds> longest_run_;
  std::optional<std::string> new_side_failure_;
};

}  // namespace

void compare_commands(const PairedCommands& paired, RecordBuilder& builder, Progress& progress) {
  builder.defer_interrupts();
  PairRunner runner(paired, builder, progress);
  try {
    compare::compare_in_pairs([&](bool is_new, const auto& names) { return runner.run_side(is_new, names); },
                              paired.gates, builder.record);
  } catch (const MeasurementError&) {
    throw_if_interrupted();
    if (!runner.get_new_side_failure()) throw;
  }
  if (const auto& failure = runner.get_new_side_failure()) {
    auto& comparisons = builder.record.comparisons;
    comparisons.insert(comparisons.begin(), {.name = runner.get_benchmark_name(),
                                             .metric = "real_time",
                                             .threshold = paired.gates.threshold,
                                             .verdict = Verdict::failed,
                                             .detail = failure});
  }
}

}  // namespace pooltune::application
