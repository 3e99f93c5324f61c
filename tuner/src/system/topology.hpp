#pragma once

#include <sys/types.h>

#include "base/files.hpp"
#include "domain/topology.hpp"

namespace pooltune::system {

/// What a process on this machine may use; 0 is this one.
Topology detect_topology(pid_t process = 0);

/// Another machine, from an hwloc XML export, a copy of its /proc and /sys, or both. Nothing of this machine is read.
Topology load_topology(const Path& xml, const Path& sysroot);

Machine describe_this_machine();

}  // namespace pooltune::system
