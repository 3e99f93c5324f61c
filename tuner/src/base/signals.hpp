#pragma once

namespace pooltune {

/// After this call SIGINT, SIGTERM, SIGHUP and SIGQUIT end the process at once with status 130, wherever it is blocked
/// or computing, unless a DeferredInterrupts exists. SIGPIPE and SIGXFSZ become write errors. Only the command calls
/// this: the library does not change a program's signal handlers.
void install_signal_handlers();

/// While one exists, a termination signal only sets the interrupt flag. Its owner has results to save or resources to
/// release, and must poll the flag several times a second.
class DeferredInterrupts {
 public:
  DeferredInterrupts() noexcept;
  DeferredInterrupts(const DeferredInterrupts&) = delete;
  DeferredInterrupts& operator=(const DeferredInterrupts&) = delete;
  ~DeferredInterrupts();
};

bool is_interrupted() noexcept;

/// Throws Interrupted if the interrupt flag is set.
void throw_if_interrupted();

}  // namespace pooltune
