#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "record/record.hpp"
#include "system/subprocess.hpp"

namespace pooltune::cli {

/// The command that draws saved runs into a directory, and prints each file's name. Throws InputError if it is missing.
system::CommandLine make_plot_command(const std::vector<std::string>& runs, const Path& directory);

/// The record's plots as SVG. Without matplotlib there are none, and standard error says why.
std::vector<std::string> render_plots(const Record& record);

}  // namespace pooltune::cli
