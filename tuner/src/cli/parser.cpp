#include <CLI/CLI.hpp>
#include <algorithm>
#include <sstream>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"

namespace pooltune::cli {
namespace {

void read_value(const Argument& argument, const std::string& text) {
  try {
    argument.read(text);
  } catch (const std::invalid_argument& error) {
    throw InputError((argument.name.starts_with('-') ? argument.name.substr(0, argument.name.find(',')) + " " : "") +
                     text + ": " + error.what());
  }
}

void declare_argument(CLI::App& app, const Argument& argument) {
  if (argument.value_name.empty()) {
    app.add_flag_callback(
        argument.name, [&] { argument.read(""); }, argument.help);
    return;
  }
  const auto read_values = [&](const CLI::results_t& values) {
    for (const auto& value : values) read_value(argument, value);
    return true;
  };
  auto* option = app.add_option(argument.name, read_values, argument.help);
  option->type_name(argument.value_name)->required(argument.required);
  if (argument.repeatable) option->take_all();
  if (argument.repeatable && !argument.name.starts_with('-')) option->expected(1, -1)->allow_extra_args();
}

}  // namespace

std::string Command::require_non_empty(const std::string& text) {
  if (text.empty()) throw InputError("the value is empty");
  return text;
}

std::vector<Setting> parse_settings(const std::string& text) {
  std::string normalized;
  for (const auto line : split_lines(text)) normalized.append(line).append("\n");
  std::istringstream stream(normalized);
  std::vector<Setting> settings;
  for (const auto& item : CLI::ConfigTOML().from_config(stream)) {
    const bool is_section_marker = item.name == "++" || item.name == "--";
    if (!is_section_marker)
      settings.push_back({join(item.parents, "."), to_lower_case(item.name), join(item.inputs, " ")});
  }
  return settings;
}

void apply_setting(const Command& command, const Setting& setting) {
  const auto prefix = setting.section.empty() ? "" : "[" + setting.section + "] ";
  std::vector<std::string> keys;
  for (const auto& argument : command.arguments) {
    if (keys.emplace_back(argument.name.substr(2)) != setting.key) continue;
    try {
      return argument.read(setting.value);
    } catch (const std::invalid_argument& error) {
      throw InputError(prefix + setting.key + " = " + setting.value + ": " + error.what());
    }
  }
  throw InputError(prefix + setting.key + " is not a setting; expected one of " + join(keys, ", "));
}

ExitStatus dispatch_command(const std::vector<Command>& commands, const std::vector<std::string>& command_line) {
  CLI::App app("Measures how large a thread pool should be.", "pooltune");
  app.set_version_flag("--version", "pooltune " POOLTUNE_VERSION);
  app.footer("Example:\n  pooltune recommend --cpu 1ms --wait 9ms");
  app.require_subcommand(0, 1);
  std::vector<std::string> names;
  for (const auto& command : commands) {
    auto* subcommand = app.add_subcommand(names.emplace_back(command.name), command.summary);
    subcommand->footer("Example:\n  " + command.example);
    for (const auto& argument : command.arguments) declare_argument(*subcommand, argument);
  }

  const std::string first = command_line.size() > 1 ? command_line[1] : "";
  const auto command = std::ranges::find(commands, first, &Command::name);
  const auto no_command_message =
      (first.empty() ? "name a command: " : first + " is not a command: try ") + join(names, ", ");
  if (command == commands.end() && !first.starts_with('-')) throw InputError(no_command_message);
  auto end = command_line.end();
  if (command != commands.end() && command->trailing != nullptr) {
    end = std::ranges::find(command_line, "--");
    if (end != command_line.end()) command->trailing->assign(end + 1, command_line.end());
  }
  try {
    app.parse(std::vector<std::string>(std::make_reverse_iterator(end), command_line.rend() - 1));
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    print_text(text.str());
    return ExitStatus::done;
  } catch (const CLI::ParseError& error) {
    const auto help = command == commands.end() ? "--help" : first + " --help";
    throw InputError(std::string(error.what()) + "; see pooltune " + help);
  }
  if (command == commands.end()) throw InputError(no_command_message);
  return command->run(command_line);
}

}  // namespace pooltune::cli
