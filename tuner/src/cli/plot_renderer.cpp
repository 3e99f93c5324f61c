#include "cli/plot_renderer.hpp"

#include <fmt/format.h>

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "base/atomic_file.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/temporary_directory.hpp"
#include "base/text.hpp"
#include "record/json.hpp"
#include "record/record.hpp"
#include "system/subprocess.hpp"

namespace pooltune::cli {

system::CommandLine make_plot_command(const std::vector<std::string>& runs, const Path& directory) {
  // The build tree is laid out like an installation, so one relative path serves both.
  const auto script = std::filesystem::canonical("/proc/self/exe").parent_path() / "../share/pooltune/plot.py";
  if (!std::filesystem::exists(script))
    throw InputError(script.lexically_normal().string() + " is missing; install pooltune again");
  system::CommandLine command{"python3", "-B", script, "--out=" + directory.string(), "--"};
  command.insert(command.end(), runs.begin(), runs.end());
  return command;
}

std::vector<std::string> render_plots(const Record& record) {
  std::vector<std::string> plots;
  if (record.command == "audit" || record.command == "topology" || is_interrupted()) return plots;
  try {
    const TemporaryDirectory directory;
    write_file(directory.get_path() / "run.json", to_json(record));
    system::Subprocess script(make_plot_command({directory.get_path() / "run.json"}, directory.get_path()));
    if (!script.run_to_completion(std::chrono::minutes(5), throw_if_interrupted) || script.get_failure())
      throw InputError(script.get_output_tail());
    for (const auto line : split_lines(script.get_output())) {
      if (line.ends_with(".svg")) plots.push_back(read_file(line, 64 * mebibyte));
    }
  } catch (const InputError& error) {
    write_all(STDERR_FILENO,
              fmt::format("pooltune: the page has no plots: {}\n", replace_control_characters(error.what())));
  }
  return plots;
}

}  // namespace pooltune::cli
