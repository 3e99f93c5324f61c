#include "system/hardware.hpp"

#include <fmt/format.h>
#include <hwloc.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "system/topology.hpp"

namespace pooltune::system {
namespace {

using HwlocTopology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;
using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

HwlocTopology make_hwloc_topology() {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) throw std::bad_alloc();
  // The x86 backend moves the thread to every CPU in turn, and adds nothing that Linux does not report.
  hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
  return {topology, hwloc_topology_destroy};
}

Bitmap make_bitmap() { return {hwloc_bitmap_alloc(), hwloc_bitmap_free}; }

/// hwloc takes another machine's root only from the environment.
class ScopedEnvironmentVariable {
 public:
  ScopedEnvironmentVariable(const char* name, const std::string& value) : name_(name) {
    setenv(name, value.c_str(), 1);
  }
  ScopedEnvironmentVariable(const ScopedEnvironmentVariable&) = delete;
  ScopedEnvironmentVariable& operator=(const ScopedEnvironmentVariable&) = delete;
  ~ScopedEnvironmentVariable() { unsetenv(name_); }

 private:
  const char* name_;
};

/// A loaded topology keeps packages and NUMA nodes that have memory but none of our CPUs. Those do not count.
std::vector<hwloc_obj_t> list_objects_with_cpus(hwloc_topology_t topology, hwloc_obj_type_t type,
                                                hwloc_const_cpuset_t cpus) {
  std::vector<hwloc_obj_t> objects;
  for (hwloc_obj_t object = nullptr; (object = hwloc_get_next_obj_by_type(topology, type, object)) != nullptr;) {
    if (hwloc_bitmap_intersects(object->cpuset, cpus) != 0) objects.push_back(object);
  }
  return objects;
}

std::vector<int> order_cpus_by_core(const std::vector<hwloc_obj_t>& hardware_threads) {
  std::map<hwloc_obj_t, int> thread_count_by_core;
  std::multimap<int, int> cpus_by_sibling_index;
  for (auto* thread : hardware_threads) {
    const int sibling_index = thread->parent->type == HWLOC_OBJ_CORE ? thread_count_by_core[thread->parent]++ : 0;
    cpus_by_sibling_index.emplace(sibling_index, thread->os_index);
  }
  std::vector<int> cpus;
  for (const auto& [sibling_index, cpu] : cpus_by_sibling_index) cpus.push_back(cpu);
  return cpus;
}

std::vector<Cache> list_caches(hwloc_topology_t topology, hwloc_const_cpuset_t cpus) {
  std::map<std::pair<unsigned, std::uint64_t>, int> counts;
  for (const auto type : {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L4CACHE}) {
    for (auto* cache : list_objects_with_cpus(topology, type, cpus))
      ++counts[{cache->attr->cache.depth, cache->attr->cache.size}];
  }
  std::vector<Cache> result;
  result.reserve(counts.size());
  for (const auto& [kind, count] : counts) {
    result.push_back({kind.first == 1 ? "L1d" : fmt::format("L{}", kind.first), kind.second, count});
  }
  return result;
}

/// hwloc also distinguishes cores by their boost frequency. Kinds that name the same core type are one kind here.
std::vector<CoreKind> list_core_kinds(hwloc_topology_t topology, hwloc_const_cpuset_t cpus) {
  std::vector<CoreKind> kinds;
  std::string previous_type;
  for (int index = 0; index < hwloc_cpukinds_get_nr(topology, 0); ++index) {
    const auto members = make_bitmap();
    unsigned count = 0;
    hwloc_info_s* infos = nullptr;
    hwloc_cpukinds_get_info(topology, static_cast<unsigned>(index), members.get(), nullptr, &count, &infos, 0);
    hwloc_bitmap_and(members.get(), members.get(), cpus);
    if (hwloc_bitmap_iszero(members.get()) != 0) continue;
    std::string type;
    for (unsigned i = 0; i < count; ++i) {
      if (std::string_view(infos[i].name) == "CoreType") type = infos[i].value;
    }
    if (type.empty() || type != previous_type) kinds.emplace_back();
    previous_type = type;
    kinds.back().cores += static_cast<int>(list_objects_with_cpus(topology, HWLOC_OBJ_CORE, members.get()).size());
    kinds.back().hardware_threads += hwloc_bitmap_weight(members.get());
  }
  return kinds;
}

Topology convert_topology(hwloc_topology_t topology, hwloc_const_cpuset_t affinity) {
  const auto cpus = make_bitmap();
  hwloc_bitmap_and(cpus.get(), hwloc_topology_get_allowed_cpuset(topology), affinity);
  const auto threads = list_objects_with_cpus(topology, HWLOC_OBJ_PU, cpus.get());
  if (threads.empty()) throw InputError("the topology contains none of the CPUs in the affinity mask");
  const auto count_objects = [&](hwloc_obj_type_t type, std::size_t default_count) {
    const auto count = list_objects_with_cpus(topology, type, cpus.get()).size();
    return static_cast<int>(count == 0 ? default_count : count);
  };

  Topology result;
  result.packages = count_objects(HWLOC_OBJ_PACKAGE, 1);
  result.numa_nodes = count_objects(HWLOC_OBJ_NUMANODE, 1);
  result.cores = count_objects(HWLOC_OBJ_CORE, threads.size());
  result.hardware_threads = static_cast<int>(threads.size());
  result.cpus = order_cpus_by_core(threads);
  result.caches = list_caches(topology, cpus.get());
  result.core_kinds = list_core_kinds(topology, cpus.get());
  for (auto* object = threads.front(); object != nullptr && result.cpu_model.empty(); object = object->parent) {
    if (const char* model = hwloc_obj_get_info_by_name(object, "CPUModel")) result.cpu_model = trim(model);
  }
  if (const auto bytes = hwloc_get_root_obj(topology)->total_memory; bytes > 0) result.memory_bytes = bytes;
  return result;
}

/// The affinity mask that a copy of /proc records, or every CPU.
Bitmap read_recorded_affinity(const Path& sysroot) {
  auto mask = make_bitmap();
  hwloc_bitmap_fill(mask.get());
  const auto status = sysroot.empty() ? "" : try_read_file(sysroot / "proc/self/status").value_or("");
  for (const auto line : split(status, '\n')) {
    const auto fields = split_words(line);
    if (fields.size() != 2 || fields[0] != "Cpus_allowed_list:") continue;
    if (hwloc_bitmap_list_sscanf(mask.get(), std::string(fields[1]).c_str()) != 0) {
      throw InputError(fmt::format("{}: Cpus_allowed_list is not a list of CPUs", sysroot.string()));
    }
  }
  return mask;
}

}  // namespace

Topology detect_hardware(pid_t process) {
  const auto topology = make_hwloc_topology();
  if (hwloc_topology_load(topology.get()) != 0) throw MeasurementError("hwloc cannot read this machine's topology");
  // From the kernel, not from hwloc, which reports every CPU when its environment points it at another topology.
  std::array<cpu_set_t, 8> mask{};
  if (sched_getaffinity(process, sizeof(mask), mask.data()) != 0) throw InputError("cannot read the affinity mask");
  const auto affinity = make_bitmap();
  for (unsigned cpu = 0; cpu < sizeof(mask) * 8; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof(mask), mask.data())) hwloc_bitmap_set(affinity.get(), cpu);
  }
  return convert_topology(topology.get(), affinity.get());
}

Topology load_hardware_from_xml(const Path& file, const Path& sysroot) {
  const auto xml = read_file(file, 64 * mebibyte);
  const auto topology = make_hwloc_topology();
  // An unsupported version passes the first call and fails only the second.
  if (hwloc_topology_set_xmlbuffer(topology.get(), xml.c_str(), static_cast<int>(xml.size() + 1)) != 0 ||
      hwloc_topology_load(topology.get()) != 0) {
    throw InputError(fmt::format(
        "{}: hwloc {} cannot load it. It reads XML versions 1 and 2; export with `lstopo --of xml`, and from hwloc 3 "
        "add `--export-xml-flags v2`",
        file.string(), HWLOC_VERSION));
  }
  return convert_topology(topology.get(), read_recorded_affinity(sysroot).get());
}

Topology load_hardware_from_sysroot(const Path& sysroot) {
  std::error_code ignored;
  if (std::filesystem::exists(sysroot / "sys/devices/system/cpu/cpu0/topology", ignored)) {
    const ScopedEnvironmentVariable root("HWLOC_FSROOT", sysroot.string());
    const ScopedEnvironmentVariable components("HWLOC_COMPONENTS", "linux,stop");
    const ScopedEnvironmentVariable this_system("HWLOC_THISSYSTEM", "0");
    const auto topology = make_hwloc_topology();
    if (hwloc_topology_load(topology.get()) == 0)
      return convert_topology(topology.get(), read_recorded_affinity(sysroot).get());
  }
  Topology unknown;
  unknown.notes.emplace_back("The sysroot describes no CPUs under sys/devices/system/cpu. Add --xml to describe them.");
  return unknown;
}

}  // namespace pooltune::system
