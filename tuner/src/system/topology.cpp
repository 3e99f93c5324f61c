#include "system/topology.hpp"

#include <sys/utsname.h>

#include <algorithm>

#include "base/errors.hpp"
#include "system/hardware.hpp"
#include "system/resource_limits.hpp"

namespace pooltune::system {
namespace {

Topology add_effective_cpus(Topology topology) {
  topology.effective_cpus = topology.cpu_quota;
  if (const auto threads = topology.hardware_threads) {
    topology.effective_cpus = std::min<double>(*threads, topology.cpu_quota.value_or(*threads));
  }
  return topology;
}

}  // namespace

Topology detect_topology(pid_t process) {
  auto topology = detect_hardware(process);
  read_limits("/", process == 0 ? "self" : std::to_string(process), topology);
  return add_effective_cpus(std::move(topology));
}

Topology load_topology(const Path& xml, const Path& sysroot) {
  if (std::error_code ignored; !sysroot.empty() && !std::filesystem::is_directory(sysroot, ignored)) {
    throw InputError("--sysroot " + sysroot.string() + ": no such directory");
  }
  auto topology = xml.empty() ? load_hardware_from_sysroot(sysroot) : load_hardware_from_xml(xml, sysroot);
  if (sysroot.empty()) {
    topology.notes.emplace_back(
        "An XML file contains no CPU quota. If there is one, add --sysroot, or size with --cpus.");
  } else {
    read_limits(sysroot, "self", topology);
  }
  return add_effective_cpus(std::move(topology));
}

Machine describe_this_machine() {
  utsname names{};
  uname(&names);
  return {names.nodename, names.release, names.machine, POOLTUNE_BUILD_TYPE};
}

}  // namespace pooltune::system
