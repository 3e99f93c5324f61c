#include "system/topology.hpp"

#include <memory>

#include "cli/command.hpp"
#include "cli/output.hpp"

namespace pooltune::cli {

Command make_topology_command() {
  struct Options {
    Path xml;
    Path sysroot;
    OutputOptions output;
  };
  const auto options = std::make_shared<Options>();
  Command command{"topology", "Show the CPU budget and where it comes from", "pooltune topology"};
  command.add_option("--xml", "FILE", "Another machine's processors, from `lstopo --of xml`", options->xml);
  command.add_option("--sysroot", "DIRECTORY", "A copy of another machine's /proc and /sys", options->sysroot);
  options->output.declare_options(command);

  command.run = [options](const std::vector<std::string>& command_line) {
    auto builder = options->output.start_record(command_line, {options->xml});
    const bool described = !options->xml.empty() || !options->sysroot.empty();
    builder.record.topology =
        described ? system::load_topology(options->xml, options->sysroot) : system::detect_topology();
    if (described) builder.record.machine = {};
    options->output.write_record(builder.finish_record());
    return ExitStatus::done;
  };
  return command;
}

}  // namespace pooltune::cli
