#pragma once

// Processors, from hwloc. Each function fills in the hardware part of a Topology.

#include <sys/types.h>

#include "base/files.hpp"
#include "domain/topology.hpp"

namespace pooltune::system {

/// This machine, within the affinity mask of `process`; 0 is this one.
Topology detect_hardware(pid_t process);
/// Throws InputError if hwloc cannot load the file.
Topology load_hardware_from_xml(const Path& file, const Path& sysroot);
/// From a copy of another machine's /sys and /proc. Without the CPUs' files, every count is unknown.
Topology load_hardware_from_sysroot(const Path& sysroot);

}  // namespace pooltune::system
