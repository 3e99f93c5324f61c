#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/units.hpp"

namespace pooltune::profiler {

/// One thread, over several of a JVM's thread dumps.
struct DumpedThread {
  std::string name;  ///< complete, whereas the kernel truncates it to 15 bytes
  int idle = 0;      ///< dumps in which it waited for a task
  int waiting = 0;   ///< dumps in which it slept or waited inside a task
};
using ThreadDumps = std::map<pid_t, DumpedThread>;

/// The path of jcmd. Throws InputError unless the process is a JVM that handles SIGQUIT: jcmd sends it, and it would
/// terminate any other process.
std::string find_jcmd(pid_t pid);
/// Takes dumps for about `duration`. Each pauses the JVM for a few milliseconds.
ThreadDumps sample_thread_dumps(const std::string& jcmd, pid_t pid, Seconds duration,
                                const std::function<void()>& on_poll);
/// Parses the output of `Thread.print`, and adds its counts to `dumps`.
void parse_thread_dumps(std::string_view text, ThreadDumps& dumps);

}  // namespace pooltune::profiler
