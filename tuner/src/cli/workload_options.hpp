#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "cli/http_options.hpp"
#include "domain/task_shape.hpp"
#include "model/task.hpp"
#include "record/record.hpp"
#include "workload/catalogue.hpp"
#include "workload/workload.hpp"

namespace pooltune::cli {

/// `--cpu`, `--wait`, `--lock`, `--slots` and `--distribution`.
class ShapeOptions {
 public:
  void declare_options(Command& command);
  /// Absent if none of them was given. Throws InputError if they contradict each other.
  std::optional<TaskShape> get_shape() const;

 private:
  std::optional<Seconds> cpu_;
  std::optional<Seconds> wait_;
  std::optional<Seconds> lock_;
  std::optional<int> slots_;
  std::optional<Distribution> distribution_;
};

/// A described task, or named workloads.
class WorkloadOptions {
 public:
  void declare_options(Command& command);

  bool has_workload() const { return !names_.empty() || shape_.get_shape() || http_.has_url(); }
  /// The default set if none was given. All are created first, so that invalid input is found before any trial.
  std::vector<workload::Workload> make_workloads(const Record& record) const;

 private:
  ShapeOptions shape_;
  HttpOptions http_;
  std::vector<std::string> names_;
  std::optional<Path> directory_;
  std::optional<Seconds> delay_;
};

/// The items of a comma-separated list, without repeats. `check` throws for an invalid one.
std::vector<std::string> parse_list(std::string_view text, const std::function<void(std::string_view)>& check);

void declare_profile_option(Command& command, std::vector<std::string>& profiles);

}  // namespace pooltune::cli
