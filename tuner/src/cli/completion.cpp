#include <fmt/format.h>

#include <string>
#include <vector>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "domain/configuration.hpp"
#include "domain/task_shape.hpp"
#include "emit/emit.hpp"
#include "workload/catalogue.hpp"

namespace pooltune::cli {

std::string generate_bash_completion(const std::vector<Command>& commands) {
  std::string cases;
  std::vector<std::string> names{"--help", "--version"};
  for (const auto& command : commands) {
    std::vector<std::string> options{"--help"};
    for (const auto& argument : command.arguments) {
      if (argument.name.starts_with("--")) options.push_back(argument.name.substr(0, argument.name.find(',')));
    }
    cases += fmt::format("    {}) words='{}' ;;\n", names.emplace_back(command.name), join(options, " "));
  }
  return fmt::format(R"(# Bash completion for pooltune.
_pooltune() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  [[ $word == -* ]] && case ${{COMP_WORDS[1]}} in
{}  esac
  case ${{COMP_WORDS[COMP_CWORD - 1]}} in
    --emit) words='{}' ;;
    --format) words='{}' ;;
    --distribution) words='{}' ;;
    --arrivals) words='{}' ;;
    --workload) words='{}' ;;
  esac
  ((COMP_CWORD == 1)) && words='{}'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _pooltune pooltune
)",
                     cases, join(list_enum_names<emit::Format>(), " "), join(list_enum_names<OutputFormat>(), " "),
                     join(list_enum_names<Distribution>(), " "), join(list_enum_names<Arrivals>(), " "),
                     join(workload::list_workload_names(), " "), join(names, " "));
}

}  // namespace pooltune::cli
