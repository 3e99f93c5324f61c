#include <memory>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"

namespace pooltune::cli {

Command make_report_command() {
  struct Options {
    Path run;
    OutputOptions output;
  };
  const auto options = std::make_shared<Options>();
  Command command{"report", "Show a saved run as text, Markdown, CSV, HTML or settings",
                  "pooltune report run.json --format html --out report.html"};
  command.add_option("RUN", "FILE", "A record saved with --out", options->run).required = true;
  options->output.declare_options(command, "Write the report to this file");
  options->output.declare_emit_options(command);
  command.run = [options](const std::vector<std::string>&) {
    options->output.write_report(options->run);
    return ExitStatus::done;
  };
  return command;
}

}  // namespace pooltune::cli
