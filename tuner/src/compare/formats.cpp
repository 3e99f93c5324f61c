#include "compare/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "base/json_text.hpp"

#include "base/text.hpp"
#include "base/units.hpp"
#include "compare/results.hpp"
#include "domain/labels.hpp"
#include "record/json.hpp"
#include "record/record.hpp"

namespace pooltune::compare {
namespace {

/// Google Benchmark writes unquoted NaN and Infinity, or nan and inf, which are invalid JSON. Replaces them with null.
std::string replace_non_finite_numbers(std::string_view text) {
  std::string valid_json;
  valid_json.reserve(text.size());
  bool is_quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char character = text[i];
    const auto word = is_quoted || (character != 'n' && character != 'N' && character != 'i' && character != 'I')
                          ? ""
                          : to_lower_case(text.substr(i, 8));
    if (word.starts_with("nan") || word.starts_with("inf")) {
      if (valid_json.ends_with('-')) valid_json.pop_back();
      valid_json += "null";
      i += word == "infinity" ? 7 : 2;
      continue;
    }
    valid_json += character;
    if (character == '"') is_quoted = !is_quoted;
    if (is_quoted && character == '\\' && ++i < text.size()) valid_json += text[i];
  }
  return valid_json;
}

void read_hyperfine_row(const Json& row, Benchmark& benchmark) {
  auto& series = benchmark.metrics["real_time"] = {"s", false, true};
  series.values =
      row.contains("times") ? row["times"].get<std::vector<double>>() : std::vector{row.at("mean").get<double>()};
  const auto exit_codes = row.value("exit_codes", Json::array());
  if (std::any_of(exit_codes.begin(), exit_codes.end(), [](const Json& code) { return code != 0; }))
    benchmark.failure = "the command exited with a non-zero status";
}

/// A benchmark's name is its command line, redacted. A repeated name gets the suffix ` #2`, ` #3` and so on.
void read_hyperfine(const Json& file, Results& results) {
  std::map<std::string, int> last_suffixes;
  for (const auto& row : file["results"]) {
    const auto command = row.at("command").get<std::string>();
    auto& suffix = last_suffixes.try_emplace(command, 1).first->second;
    auto name = command;
    while (results.benchmarks.contains(name)) name = fmt::format("{} #{}", command, ++suffix);
    read_hyperfine_row(row, results[name]);
    results[name].is_command = true;
  }
}

void read_record(const Record& record, Results& results) {
  if (record.interrupted) throw InputError("the run was interrupted, so it is not complete");
  for (const auto& trial : record.trials) {
    if (trial->failure && trial->failure->retried) continue;
    auto& benchmark = results[trial->workload + ": " + format_label(trial->configuration)];
    if (trial->failure) benchmark.failure = trial->failure->message;
    const auto add_sample = [&](const char* metric, const Series& empty_series, double value) {
      benchmark.metrics.try_emplace(metric, empty_series).first->second.values.push_back(value);
    };
    if (trial->throughput) add_sample("throughput", {"/s", true, true}, *trial->throughput);
    if (const auto& latency = trial->latency.total) {
      add_sample("p50", {"s"}, latency->p50.count());
      add_sample("p99", {"s"}, latency->p99.count());
    }
  }
  results.context = {{"build type", record.machine.build_type}, {"architecture", record.machine.architecture}};
  if (record.topology)
    results.context.insert({{"processor", record.topology->cpu_model},
                            {"CPUs", format_number(record.topology->effective_cpus.value_or(0))}});
}

}  // namespace

double get_seconds_per_unit(std::string_view unit) {
  constexpr std::array<std::pair<std::string_view, double>, 7> units{
      {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"min", 60}, {"hr", 3600}, {"day", 86400}}};
  const auto* found = std::ranges::find(units, unit, &decltype(units)::value_type::first);
  if (found == units.end()) throw InputError(fmt::format("unknown time unit {}", unit));
  return found->second;
}

void copy_context(const Json& source, std::initializer_list<const char*> keys, Results& results) {
  for (const auto* key : keys) {
    if (source.contains(key))
      results.context[key] = source[key].is_string() ? source[key].get<std::string>() : source[key].dump();
  }
}

Results parse_results(std::string_view text) {
  const auto json = parse_json(replace_non_finite_numbers(text));
  Results results;
  results.run_count = 1;
  try {
    if (json.is_array()) {
      read_jmh(json, results);
    } else if (json.contains("benchmarks")) {
      read_google_benchmark(json, results);
    } else if (json.contains("results")) {
      read_hyperfine(json, results);
    } else if (json.contains("command") && json.contains("schema_version")) {
      read_record(parse_record(text), results);
    } else {
      throw InputError("not a pooltune run, nor the JSON of Google Benchmark, hyperfine or JMH");
    }
  } catch (const Json::exception& error) {
    throw InputError("a benchmark is malformed: " + get_json_error_message(error));
  }
  return results;
}

}  // namespace pooltune::compare
