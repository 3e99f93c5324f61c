#include "compare/results.hpp"

#include <filesystem>
#include <set>
#include <string>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace pooltune::compare {

Benchmark& Results::operator[](const std::string& name) {
  const auto [entry, is_new] = benchmarks.try_emplace(name);
  if (is_new) names.push_back(name);
  return entry->second;
}

void Results::add_run(const Results& run) {
  if (run_count++ == 0) context = run.context;
  for (const auto& name : run.names) {
    const auto& source = run.benchmarks.at(name);
    auto& benchmark = (*this)[name];
    if (source.failure) benchmark.failure = source.failure;
    if (source.skipped) benchmark.skipped = source.skipped;
    for (const auto& [metric, series] : source.metrics) {
      auto& samples =
          benchmark.metrics.try_emplace(metric, Series{series.unit, series.higher_is_better, series.is_gated})
              .first->second;
      if (!series.empty()) samples.values.push_back(series.compute_median());
    }
  }
}

Results load_results(const Path& path) {
  const auto load_file = [](const Path& file) { return parse_file(file, 256 * mebibyte, parse_results); };
  std::error_code error;
  if (!std::filesystem::is_directory(path, error)) return load_file(path);
  std::set<Path> files;
  for (const auto& entry : std::filesystem::directory_iterator(path, error)) {
    if (to_lower_case(entry.path().extension().string()) == ".json" &&
        !entry.path().filename().string().starts_with('.'))
      files.insert(entry.path());
  }
  if (files.empty())
    throw InputError(path.string() + ": " + (error ? error.message() : "the directory has no .json files"));
  if (files.size() == 1) return load_file(*files.begin());
  Results results;
  for (const auto& file : files) results.add_run(load_file(file));
  return results;
}

}  // namespace pooltune::compare
