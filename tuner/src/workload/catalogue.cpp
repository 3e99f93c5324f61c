#include "workload/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "workload/cpu_workloads.hpp"
#include "workload/file_workloads.hpp"
#include "workload/network_workloads.hpp"

namespace pooltune::workload {
namespace {

/// The buffer is four times the largest cache level, and at most a quarter of the memory.
Workload make_uncached_scan_workload(const Topology& topology) {
  std::uint64_t cache_bytes = 16 * mebibyte;
  for (const auto& cache : topology.caches) cache_bytes = std::max(cache_bytes, cache.bytes * cache.count);
  const auto memory_bytes =
      std::min(topology.memory_limit_bytes.value_or(UINT64_MAX), topology.memory_bytes.value_or(UINT64_MAX));
  const auto buffer_bytes = std::min(4 * cache_bytes, memory_bytes / 4);
  auto workload = make_memory_scan_workload(buffer_bytes);
  if (buffer_bytes < 2 * cache_bytes) {
    workload.notes.emplace_back("Available memory limits the scan buffer to less than twice the cache size.");
  }
  return workload;
}

}  // namespace

std::vector<std::string> list_workload_names() {
  return {"hash", "matrix", "memory-scan", "file-read", "file-write", "tcp", "mixed"};
}

std::vector<std::string> list_default_workloads() { return {"hash", "mixed"}; }

Workload make_named_workload(std::string_view name, const WorkloadSettings& settings, const Topology& topology) {
  if (name == "hash") return make_hash_workload();
  if (name == "matrix") return make_matrix_workload();
  if (name == "memory-scan") return make_uncached_scan_workload(topology);
  if (name == "file-read") return make_file_read_workload(settings.directory, settings.seed);
  if (name == "file-write") return make_file_write_workload(settings.directory, settings.seed);
  if (name == "tcp") return make_tcp_workload(settings.delay);
  if (name == "mixed") return make_mixed_workload(settings.delay);
  throw InputError(fmt::format("--workload {}: expected one of {}", name, join(list_workload_names(), ", ")));
}

}  // namespace pooltune::workload
