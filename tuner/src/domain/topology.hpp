#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/enum_names.hpp"
#include "base/units.hpp"

namespace pooltune {

struct Cache {
  std::string name;  ///< such as L1d or L3
  std::uint64_t bytes = 0;
  int count = 0;
};

/// The cores of one type in a hybrid processor.
struct CoreKind {
  int cores = 0;
  int hardware_threads = 0;
};

enum class QuotaState { none, limited, unknown };

constexpr auto get_enum_names(QuotaState) {
  using enum QuotaState;
  return std::to_array<EnumName<QuotaState>>({{none, "none"}, {limited, "limited"}, {unknown, "unknown"}});
}

/// What a process may use. A count is absent where a described machine does not give it.
struct Topology {
  std::optional<int> packages;
  std::optional<int> numa_nodes;
  std::optional<int> cores;
  std::optional<int> hardware_threads;
  std::vector<int> cpus;  ///< the affinity mask, with one hardware thread of each core before any sibling
  std::string cpu_model;
  std::vector<Cache> caches;
  std::vector<CoreKind> core_kinds;  ///< the slowest first

  std::optional<int> cgroup_version;
  QuotaState cpu_quota_state = QuotaState::unknown;
  std::optional<double> cpu_quota;
  std::optional<Seconds> cpu_quota_period;
  std::optional<std::string> cpu_quota_file;
  std::optional<double> cpu_weight;
  /// N: the smaller of the hardware threads and the quota.
  std::optional<double> effective_cpus;

  std::optional<std::uint64_t> memory_bytes;
  std::optional<std::uint64_t> memory_limit_bytes;
  std::optional<std::string> memory_limit_file;
  std::vector<std::string> notes;
};

/// Where pooltune ran.
struct Machine {
  std::string host;
  std::string kernel;
  std::string architecture;
  std::string build_type;
};

}  // namespace pooltune
