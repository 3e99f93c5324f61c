#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "domain/topology.hpp"
#include "workload/workload.hpp"

namespace pooltune::workload {

/// The parameters of the named workloads.
struct WorkloadSettings {
  Path directory = "/var/tmp";  ///< for temporary files; unlike /tmp it is rarely memory-backed
  Seconds delay = std::chrono::milliseconds(5);
  std::uint64_t seed = 0;
};

std::vector<std::string> list_workload_names();
/// The CPU-bound and I/O-bound workloads that are used without --workload.
std::vector<std::string> list_default_workloads();

/// Throws InputError for an unknown name.
Workload make_named_workload(std::string_view name, const WorkloadSettings& settings, const Topology& topology);

}  // namespace pooltune::workload
