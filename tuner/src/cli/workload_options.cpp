#include "cli/workload_options.hpp"

#include <algorithm>
#include <functional>
#include <string_view>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "domain/task_shape.hpp"
#include "workload/described.hpp"
#include "workload/http.hpp"
#include "workload/workload.hpp"

namespace pooltune::cli {
namespace {

void require_one_of(std::string_view text, const std::vector<std::string>& choices) {
  if (std::ranges::find(choices, text) == choices.end()) throw InputError("expected one of " + join(choices, ", "));
}

}  // namespace

std::vector<std::string> parse_list(std::string_view text, const std::function<void(std::string_view)>& check) {
  std::vector<std::string> items;
  for (const auto item : split(text, ',')) {
    check(trim(item));
    if (std::ranges::find(items, trim(item)) == items.end()) items.emplace_back(trim(item));
  }
  return items;
}

void ShapeOptions::declare_options(Command& command) {
  command.add_option("--cpu", "TIME", "A described task's CPU time, such as 1ms", cpu_, parse_time);
  command.add_option("--wait", "TIME", "The time that it then waits", wait_, parse_time);
  command.add_option("--lock", "TIME", "Further CPU time under one shared mutex", lock_, parse_time);
  command.add_option("--slots", "K", "The wait holds one of K permits, like a database connection", slots_,
                     [](const std::string& text) { return parse_integer(text, 1, 1'000'000); });
  command.add_option("--distribution", "NAME", "How its times vary: fixed (default), exponential or lognormal",
                     distribution_, parse_enum<Distribution>);
}

std::optional<TaskShape> ShapeOptions::get_shape() const {
  const Seconds none{};
  if (slots_ && wait_.value_or(none) == none) throw InputError("--slots limits the wait, so it needs --wait");
  if (cpu_ || wait_ || lock_) {
    return TaskShape{cpu_.value_or(none), lock_.value_or(none), wait_.value_or(none), slots_,
                     distribution_.value_or(Distribution::fixed)};
  }
  if (distribution_) throw InputError("--distribution is for a described task, so it needs --cpu, --wait or --lock");
  return std::nullopt;
}

void WorkloadOptions::declare_options(Command& command) {
  command.add_option("--workload", "NAME", "Real work: " + join(workload::list_workload_names(), ", "), names_,
                     [](const std::string& text) {
                       return parse_list(
                           text, [](std::string_view name) { require_one_of(name, workload::list_workload_names()); });
                     });
  shape_.declare_options(command);
  http_.declare_options(command, "Size a client pool: each task is one request to this running server");
  command.add_option("--dir", "DIRECTORY", "Where file work keeps its temporary file (default /var/tmp)", directory_);
  command.add_option("--delay", "TIME", "The built-in server's delay, for tcp and mixed (default 5ms)", delay_,
                     parse_time);
}

std::vector<workload::Workload> WorkloadOptions::make_workloads(const Record& record) const {
  if (const auto request = http_.get_request()) {
    if (!names_.empty() || shape_.get_shape())
      throw InputError("--url cannot go with --workload, --cpu, --wait or --lock");
    return {workload::make_http_workload(*request)};
  }
  if (const auto shape = shape_.get_shape()) {
    if (!names_.empty()) {
      throw InputError("--workload cannot go with --cpu, --wait or --lock; the built-in server's delay is --delay");
    }
    if (delay_) throw InputError("--delay is for the tcp and mixed workloads; a described task takes --wait");
    return {workload::make_described_workload(*shape, record.seed)};
  }
  workload::WorkloadSettings settings{.seed = record.seed};
  settings.directory = directory_.value_or(settings.directory);
  settings.delay = delay_.value_or(settings.delay);
  std::vector<workload::Workload> workloads;
  for (const auto& name : names_.empty() ? workload::list_default_workloads() : names_) {
    workloads.push_back(workload::make_named_workload(name, settings, *record.topology));
  }
  return workloads;
}

void declare_profile_option(Command& command, std::vector<std::string>& profiles) {
  const auto add = [&profiles](const std::string& text) {
    for (const auto& name : parse_list(Command::require_non_empty(text), [](std::string_view) {}))
      profiles.push_back(name);
  };
  command.arguments.push_back(
      {"--profile", "NAME", "The active Spring profiles (default: those that the file names)", add, false, true});
}

}  // namespace pooltune::cli
