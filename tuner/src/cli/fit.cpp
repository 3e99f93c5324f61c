#include <memory>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "model/scalability.hpp"
#include "record/json.hpp"
#include "record/throughput_csv.hpp"

namespace pooltune::cli {

Command make_fit_command() {
  struct Options {
    Path file;
    OutputOptions output;
  };
  const auto options = std::make_shared<Options>();
  Command command{"fit", "Fit the Universal Scalability Law to a saved sweep or a CSV", "pooltune fit run.json"};
  command.add_option("FILE", "FILE", "A saved run, or a table of concurrency and throughput", options->file).required =
      true;
  options->output.declare_options(command);
  command.run = [options](const std::vector<std::string>& command_line) {
    auto builder = options->output.start_record(command_line, {options->file});
    builder.record.fit = parse_file(options->file, 256 * mebibyte, [](const std::string& text) {
      const bool saved_run = text.find("\"schema_version\"") != std::string::npos || trim(text).starts_with('{');
      return model::fit_scalability(saved_run ? extract_fit_points(parse_record(text)) : parse_throughput_csv(text));
    });
    options->output.write_record(builder.finish_record());
    return ExitStatus::done;
  };
  return command;
}

}  // namespace pooltune::cli
