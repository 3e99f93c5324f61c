#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "base/redaction.hpp"
#include "base/temporary_directory.hpp"
#include "base/text.hpp"
#include "cli/goal_options.hpp"
#include "cli/scenario.hpp"
#include "cli/sizes.hpp"
#include "compare/results.hpp"
#include "compare/verdicts.hpp"
#include "emit/emit.hpp"
#include "model/scalability.hpp"
#include "pool/registry.hpp"
#include "profiler/thread_dumps.hpp"
#include "profiler/thread_sampler.hpp"
#include "record/json.hpp"
#include "record/record.hpp"
#include "record/throughput_csv.hpp"
#include "report/report.hpp"
#include "spring/audit.hpp"
#include "spring/durations.hpp"
#include "spring/environment.hpp"
#include "spring/profiles.hpp"
#include "spring/property.hpp"
#include "system/thread_times.hpp"
#include "system/topology.hpp"
#include "target/metric_parser.hpp"

namespace pooltune::test {

inline void audit_documents(std::vector<spring::Document> documents) {
  Record record;
  record.command = "audit";
  const spring::Environment environment(std::move(documents), {}, [](const std::string&) { return std::nullopt; });
  spring::audit_settings(environment, std::nullopt, record);
  spring::list_runnable_pools(environment);
  report::to_text(report::build_document(record));
}

inline void render_record(const std::string& text) {
  const auto record = parse_record(text);
  report::to_html(record, {});
  report::to_markdown(report::build_document(record));
  report::to_csv(record);
  emit::emit_settings(record, {emit::Format::gunicorn, "", 1});
}

inline void compare_with_itself(const std::string& text) {
  const auto results = compare::parse_results(text);
  Record record;
  record.comparisons = compare::compare_results(results, results, {}, compare::Design::unpaired);
  report::to_text(report::build_document(record));
}

/// The text's parts between form feeds become the files of a cgroup, of either version.
inline void read_cgroup(const std::string& text) {
  constexpr std::array files{"proc/self/cgroup",    "proc/self/mountinfo",  "proc/meminfo",
                             "cg/a/cpu.max",        "cg/a/cpu.weight",      "cg/a/memory.max",
                             "cg/cpu.cfs_quota_us", "cg/cpu.cfs_period_us", "cg/memory.limit_in_bytes"};
  const TemporaryDirectory root;
  const auto parts = split(text, '\f');
  for (std::size_t i = 0; i < std::min(files.size(), parts.size()); ++i) {
    std::filesystem::create_directories((root.get_path() / files[i]).parent_path());
    std::ofstream(root.get_path() / files[i]) << parts[i];
  }
  Record record;
  record.command = "topology";
  record.topology = system::load_topology({}, root.get_path());
  report::to_text(report::build_document(record));
}

inline void read_thread_dumps(const std::string& text) {
  profiler::ThreadDumps dumps;
  profiler::parse_thread_dumps(text, dumps);
}

using Parser = void (*)(const std::string&);

/// Every parser of external input, with the code that consumes its result. Each key names a directory of fixtures.
inline const std::map<std::string, std::vector<Parser>> parsers{
    {"properties", {[](const std::string& text) { audit_documents(spring::parse_properties(text)); }}},
    {"yaml", {[](const std::string& text) { audit_documents(spring::parse_yaml(text)); }}},
    {"points", {[](const std::string& text) { model::fit_scalability(parse_throughput_csv(text)); }}},
    {"record", {render_record}},
    {"benchmarks", {compare_with_itself}},
    {"scenario", {[](const std::string& text) { cli::parse_scenario(text); }}},
    {"cgroup", {read_cgroup}},
    {"threads",
     {read_thread_dumps, [](const std::string& text) { profiler::classify_sleep(text, [](int) { return true; }); },
      [](const std::string& text) { system::parse_schedstat(text); }}},
    {"values",
     {[](const std::string& text) { spring::parse_spring_duration(text); },
      [](const std::string& text) { spring::matches_profiles(text, {"a"}); },
      [](const std::string& text) { cli::parse_pool_sizes(text, 100); },
      [](const std::string& text) { cli::parse_slo(text); }, [](const std::string& text) { parse_rate(text); },
      [](const std::string& text) { parse_fraction(text); },
      [](const std::string& text) { rethrow_as_input_error([&] { return pool::parse_pools(text); }); },
      [](const std::string& text) {
        redact_arguments(std::vector{text, text});
      },
      [](const std::string& text) { target::MetricParser("=(.*)").parse_score(text); }}}};

/// Returns the number of parsers that accepted `text`. A parser may throw only InputError.
inline int run_parsers(const std::vector<Parser>& group, const std::string& text) {
  int accepted_count = 0;
  for (const auto parse : group) {
    try {
      parse(text);
      ++accepted_count;
    } catch (const InputError&) {
      continue;
    }
  }
  return accepted_count;
}

}  // namespace pooltune::test
