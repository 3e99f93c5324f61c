#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "cli/exit_status.hpp"

namespace pooltune::cli {

/// One option or positional argument. A name without leading dashes is positional.
struct Argument {
  std::string name;
  std::string value_name;  ///< empty for a flag
  std::string help;
  /// Called with each value given. What it throws is shown after the option and its value.
  std::function<void(const std::string&)> read;
  bool required = false;
  bool repeatable = false;
};

/// A command's arguments and its action. Commands describe themselves in plain data, and parser.cpp alone turns that
/// into CLI11 calls, since each file that includes CLI11 takes a quarter of a minute to compile.
struct Command {
  /// An option that stores `parse(text)` in `target`, which must outlive the command.
  template <class Target, class Parse>
  Argument& add_option(std::string option_name, std::string value_name, std::string help, Target& target, Parse parse) {
    return arguments.emplace_back(Argument{std::move(option_name), std::move(value_name), std::move(help),
                                           [&target, parse](const std::string& text) { target = parse(text); }});
  }
  template <class Target>
  Argument& add_option(std::string option_name, std::string value_name, std::string help, Target& target) {
    return add_option(std::move(option_name), std::move(value_name), std::move(help), target, require_non_empty);
  }
  void add_flag(std::string flag_name, std::string help, bool& target) {
    add_option(std::move(flag_name), "", std::move(help), target, [](const std::string&) { return true; });
  }
  static std::string require_non_empty(const std::string& text);

  std::string name;
  std::string summary;
  std::string example;
  std::vector<Argument> arguments{};
  std::vector<std::string>* trailing = nullptr;  ///< takes the words after `--`, as they are
  std::function<ExitStatus(const std::vector<std::string>& command_line)> run{};
};

/// A parser that lets `parse` check the text, and keeps the text.
template <class Parse>
auto make_validating_parser(Parse parse) {
  return [parse](const std::string& text) { return parse(text), text; };
}

Command make_topology_command();
Command make_recommend_command();
Command make_sweep_command();
Command make_plot_command();
Command make_plan_command();
Command make_fit_command();
Command make_audit_command();
Command make_compare_command();
Command make_report_command();
Command make_tune_command();
Command make_observe_command();

std::string generate_bash_completion(const std::vector<Command>& commands);

/// One `key = value` of a configuration file.
struct Setting {
  std::string section;  ///< empty before the first
  std::string key;
  std::string value;
};
std::vector<Setting> parse_settings(const std::string& text);
/// Passes the value to the option that the key names. Throws InputError if there is none.
void apply_setting(const Command& command, const Setting& setting);

/// Reads the command line and runs the command that it names. Throws InputError for bad usage.
ExitStatus dispatch_command(const std::vector<Command>& commands, const std::vector<std::string>& command_line);

}  // namespace pooltune::cli
