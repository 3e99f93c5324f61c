#include <unistd.h>

#include <memory>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "cli/command.hpp"
#include "cli/plot_renderer.hpp"
#include "record/json.hpp"
#include "system/subprocess.hpp"

namespace pooltune::cli {

Command make_plot_command() {
  struct Options {
    std::vector<std::string> runs;
    Path directory = ".";
  };
  const auto options = std::make_shared<Options>();
  Command command{"plot", "Draw a saved run as PNG and SVG, or several runs overlaid",
                  "pooltune plot run.json --out plots"};
  command.arguments.push_back({"RUN", "FILE", "Records saved with --out",
                               [options](const std::string& file) { options->runs.push_back(file); }, true, true});
  command.add_option("--out", "DIRECTORY", "Where the plots go (default: here)", options->directory);
  command.run = [options](const std::vector<std::string>&) -> ExitStatus {
    for (const auto& run : options->runs) load_record(run);  // so that the script is given only valid records
    auto script = make_plot_command(options->runs, options->directory);
    execvp(script.front().c_str(), system::to_exec_arguments(script).data());
    throw InputError("plots need python3 with matplotlib: on Debian, apt install python3-matplotlib");
  };
  return command;
}

}  // namespace pooltune::cli
