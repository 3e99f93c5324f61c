#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/files.hpp"
#include "stats/estimate.hpp"
#include "stats/shift.hpp"

namespace pooltune::compare {

/// One metric of one benchmark. Times are in seconds, and rates are per second.
struct Series {
  /// The median of the values, or the summary's mean if there are none.
  double compute_median() const { return values.empty() ? summary.mean : stats::compute_median(values); }
  bool empty() const { return values.empty() && summary.count == 0; }

  std::string unit{};
  bool higher_is_better = false;
  bool is_gated = false;  ///< affects the exit status without --gate
  std::vector<double> values{};
  stats::Moments summary{};  ///< from a file that has only aggregates
};

struct Benchmark {
  std::map<std::string, Series> metrics;
  bool is_command = false;  ///< its name is a command line, which is redacted once the sides are paired
  std::optional<std::string> failure;
  std::optional<std::string> skipped;  ///< the reason
};

/// What one file or process reported, or several runs of one side.
struct Results {
  Benchmark& operator[](const std::string& name);
  /// Adds one run: each of its series becomes one sample.
  void add_run(const Results& run);

  std::vector<std::string> names;  ///< in order of appearance
  std::unordered_map<std::string, Benchmark> benchmarks;
  std::map<std::string, std::string> context;  ///< the machine and the build
  int run_count = 0;
};

/// Reads a pooltune record, or the JSON of Google Benchmark, hyperfine or JMH. Throws InputError.
Results parse_results(std::string_view text);
/// A file, whose repetitions are the samples; or a directory of .json files, each of which is one sample.
Results load_results(const Path& path);

}  // namespace pooltune::compare
