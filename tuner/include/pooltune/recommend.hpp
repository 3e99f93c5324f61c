#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

namespace pooltune {

struct Options {
  std::string name = "task";
  std::optional<double> cpus{};  ///< size for fewer CPUs than this process may use
  double utilization = 1;        ///< the share of those CPUs to fill
  int max_size = 1024;
  /// For the whole search, which ends once it is verified. The default is 2,000 task times, from 1 to 15 minutes.
  std::optional<std::chrono::duration<double>> budget{};
};

struct Answer {
  int size = 0;
  bool verified = false;  ///< trials showed that it reaches 95% of peak throughput, and is not oversized
  int formula_size = 0;
  double wait_service_ratio = 0;
  std::string limited_by;  ///< `cpu`, `cpu-quota`, `shared-resource`, `memory`, `harness`, `size-range` or `unknown`
  std::string report;      ///< the answer with its reason and trials, as `pooltune recommend` prints it
  std::string json;        ///< the whole run, for `pooltune plot`
};

/// Finds the right pool size for `task`, by calling it over and over from many threads at once.
///
/// A size at which it throws counts as failed. Throws std::runtime_error, with the task's own message, if every size
/// fails, and std::invalid_argument for options that make no sense.
Answer recommend(const std::function<void()>& task, const Options& options = {});

/// The same, where each thread needs something of its own, such as a connection. `make_task` is called once on each
/// thread, outside the measurement, and what it returns is called and destroyed on that thread.
Answer recommend_per_thread(const std::function<std::function<void()>()>& make_task, const Options& options = {});

}  // namespace pooltune
