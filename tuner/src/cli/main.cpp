#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include "application/search_options.hpp"
#include "base/errors.hpp"
#include "base/redaction.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "record/json.hpp"

namespace pooltune::cli {
namespace {

/// A thousand threads with a connection each need more than the usual soft limit of 1,024 descriptors.
void raise_descriptor_limit() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur =
      std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 4 * application::SearchOptions::max_measured_size));
  setrlimit(RLIMIT_NOFILE, &files);
}

Command make_printing_command(Command command, const std::function<std::string()>& text) {
  command.run = [text](const std::vector<std::string>&) {
    print_text(text());
    return ExitStatus::done;
  };
  return command;
}

/// Every error reaches the user through this function, so it is where messages are redacted.
ExitStatus report_error(const std::vector<std::string>& command_line, const char* message, ExitStatus status) {
  const auto redacted = Redactor(command_line).redact_message(message);
  write_all(STDERR_FILENO, "pooltune: " + replace_control_characters(redacted) + "\n");
  return status;
}

/// The JSON library allocates in a destructor, so running out of memory in a parser calls std::terminate.
[[noreturn]] void exit_on_fatal_exception() {
  try {
    if (const auto error = std::current_exception()) std::rethrow_exception(error);
  } catch (const std::bad_alloc&) {
    write_all(STDERR_FILENO, "pooltune: out of memory: the input is too large for this process's memory limit\n");
    _exit(static_cast<int>(ExitStatus::bad_input));
  } catch (const std::exception& error) {
    write_all(STDERR_FILENO, std::string("pooltune: internal error: ") + error.what() + "\n");
  }
  std::abort();
}

ExitStatus run_command_line(const std::vector<std::string>& command_line) {
  try {
    install_signal_handlers();
    std::set_terminate(exit_on_fatal_exception);
    raise_descriptor_limit();
    std::vector commands{make_topology_command(), make_recommend_command(), make_sweep_command(), make_tune_command(),
                         make_observe_command(),  make_plan_command(),      make_fit_command(),   make_audit_command(),
                         make_compare_command(),  make_report_command(),    make_plot_command()};
    commands.push_back(make_printing_command(
        {"schema", "Print the JSON Schema of a saved run", "pooltune schema > record.schema.json"},
        generate_record_schema));
    commands.push_back(
        make_printing_command({"completion", "Print completion for bash", "source <(pooltune completion)"},
                              [&] { return generate_bash_completion(commands); }));
    return dispatch_command(commands, command_line);
  } catch (const Interrupted& error) {
    return report_error(command_line, error.what(), ExitStatus::interrupted);
  } catch (const InputError& error) {
    return report_error(command_line, error.what(), ExitStatus::bad_input);
  } catch (const std::bad_alloc&) {
    exit_on_fatal_exception();
  } catch (const std::exception& error) {
    return report_error(command_line, error.what(), ExitStatus::inconclusive);
  }
}

}  // namespace
}  // namespace pooltune::cli

int main(int argc, char** argv) {
  std::vector<std::string> command_line(argv, argv + argc);
  command_line.front() = "pooltune";
  return static_cast<int>(pooltune::cli::run_command_line(command_line));
}
