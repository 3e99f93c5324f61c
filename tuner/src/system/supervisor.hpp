#pragma once

#include <sched.h>
#include <cstdint>

#include "base/units.hpp"

namespace pooltune::system {

/// A datagram from the supervisor.
struct SupervisorEvent {
  enum class Kind { exec_failed, program_exited, tree_exited };

  Kind kind{};
  int code = 0;  ///< errno for `exec_failed`, and the wait status for `program_exited`
  Seconds elapsed{};
  bool has_orphans = false;  ///< processes that the program started are still running
  Seconds reaped_cpu{};
  std::uint64_t max_resident_bytes = 0;  ///< of any one reaped process
};

struct SupervisorOptions {
  char** arguments = nullptr;
  int output_descriptor = -1;
  int control_socket = -1;
  const cpu_set_t* affinity = nullptr;  ///< null to inherit
};

/// The time between SIGTERM and SIGKILL.
inline constexpr std::chrono::milliseconds termination_grace_period{500};

/// The body of a forked process that starts one program and is the subreaper of its tree, so that no descendant
/// escapes by daemonizing. When the control socket reaches end of file, which the kernel also causes if pooltune is
/// killed, it ends the tree. It exits once the tree is empty.
///
/// The parent may have other threads, so this uses only async-signal-safe calls, and does not allocate.
[[noreturn]] void run_supervisor(const SupervisorOptions& options) noexcept;

}  // namespace pooltune::system
