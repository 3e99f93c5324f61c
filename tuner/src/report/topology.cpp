#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "base/units.hpp"
#include "report/formatting.hpp"
#include "report/sections.hpp"

namespace pooltune::report {
namespace {

/// `0-3,8`
std::string format_cpu_list(std::vector<int> cpus) {
  std::ranges::sort(cpus);
  std::vector<std::string> cpu_ranges;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] - 1 == cpus[last]) ++last;
    cpu_ranges.push_back(first == last ? std::to_string(cpus[first]) : fmt::format("{}-{}", cpus[first], cpus[last]));
  }
  return join(cpu_ranges, ",");
}

std::string format_hardware_threads(const Topology& topology) {
  const int threads = topology.hardware_threads.value_or(0);
  const int cores = std::max(1, topology.cores.value_or(1));
  if (threads == cores) return fmt::format("{} (no SMT)", threads);
  return threads % cores == 0 ? fmt::format("{} (SMT, {} a core)", threads, threads / cores)
                              : fmt::format("{} (SMT on some cores)", threads);
}

std::string format_cpu_quota(const Topology& topology) {
  const auto version = topology.cgroup_version ? fmt::format(" (cgroup v{})", *topology.cgroup_version) : "";
  if (!topology.cpu_quota) return (topology.cpu_quota_state == QuotaState::none ? "none" : "unknown") + version;
  return fmt::format("{} in each {}, set by {}{}", format_count(*topology.cpu_quota, "CPU"),
                     format_optional(topology.cpu_quota_period, format_time), topology.cpu_quota_file.value_or("?"),
                     version);
}

}  // namespace

void add_topology(Document& document, const Topology& topology) {
  document.add_headline(describe_cpu_budget(topology));
  Table table{{make_text_column(), make_text_column()}};
  const auto add_row = [&](const char* name, const std::string& value) {
    if (!value.empty()) table.rows.push_back({name, value});
  };
  add_row("processor", topology.cpu_model);
  if (topology.hardware_threads) {
    add_row("packages", format_optional(topology.packages, format_number));
    add_row("NUMA nodes", format_optional(topology.numa_nodes, format_number));
    add_row("cores", format_optional(topology.cores, format_number));
    add_row("hardware threads", format_hardware_threads(topology));
    add_row("affinity mask", format_cpu_list(topology.cpus));
  }
  std::vector<std::string> kinds;
  for (const auto& kind : topology.core_kinds) {
    kinds.push_back(
        fmt::format("{} with {}", format_count(kind.cores, "core"), format_count(kind.hardware_threads, "thread")));
  }
  if (kinds.size() > 1) add_row("core kinds", join(kinds, "; ") + " (slowest first)");
  std::vector<std::string> caches;
  for (const auto& cache : topology.caches) {
    caches.push_back(fmt::format("{} {} x {}", cache.name, cache.count, format_byte_count(cache.bytes)));
  }
  add_row("caches", join(caches, ", "));
  add_row("CPU quota", format_cpu_quota(topology));
  if (topology.memory_bytes) add_row("memory", format_byte_count(*topology.memory_bytes));
  if (topology.memory_limit_bytes) {
    add_row("memory limit",
            format_byte_count(*topology.memory_limit_bytes) + ", set by " + topology.memory_limit_file.value_or("?"));
  }
  document.add_table(std::move(table));
}

}  // namespace pooltune::report
