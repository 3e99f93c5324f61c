#include "profiler/thread_dumps.hpp"

#include <fmt/format.h>
#include <signal.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "base/descriptor.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "system/process_tree.hpp"
#include "system/subprocess.hpp"

namespace pooltune::profiler {
namespace {

bool is_idle_frame(std::string_view frame) {
  constexpr std::array idle_methods{
      "ThreadPoolExecutor.getTask", "ForkJoinPool.awaitWork", "idleJobPoll", "ReservedThread",
      "EventExecutor.takeTask",     "TimerThread.mainLoop"};
  return std::ranges::any_of(idle_methods,
                             [&](const char* method) { return frame.find(method) != std::string_view::npos; });
}

/// The token after `key` in a line of /proc/PID/status; the last, if there are several.
std::string read_status_field(const Path& file, std::string_view key) {
  const auto status = try_read_file(file).value_or("");
  for (const auto line : split_lines(status)) {
    if (line.starts_with(key)) return std::string(split_words(line).back());
  }
  return {};
}

}  // namespace

std::string find_jcmd(pid_t pid) {
  const Path process_directory = fmt::format("/proc/{}", pid);
  const auto maps = try_read_file(process_directory / "maps");
  if (!maps)
    throw InputError(fmt::format("--jvm: cannot read {}/maps: {}", process_directory.string(), format_errno()));
  if (maps->find("/libjvm.so") == std::string::npos)
    throw InputError(fmt::format("--jvm: process {} is not a JVM", pid));
  if ((std::strtoull(read_status_field(process_directory / "status", "SigCgt:").c_str(), nullptr, 16) &
       (1U << (SIGQUIT - 1U))) == 0) {
    throw InputError(
        fmt::format("--jvm: JVM {} does not handle SIGQUIT (-Xrs), so a thread dump could terminate it", pid));
  }
  std::error_code ignored;
  const auto sibling_jcmd = std::filesystem::read_symlink(process_directory / "exe", ignored).replace_filename("jcmd");
  return std::filesystem::exists(sibling_jcmd, ignored) ? sibling_jcmd.string() : "jcmd";
}

void parse_thread_dumps(std::string_view text, ThreadDumps& dumps) {
  DumpedThread* thread = nullptr;
  bool is_counted_as_waiting = false;
  for (const auto line : split_lines(text)) {
    if (const auto offset = line.rfind(" nid="); line.starts_with('"') && offset != std::string_view::npos) {
      // Hexadecimal up to JDK 18, and decimal since.
      thread = &dumps[static_cast<pid_t>(std::strtol(std::string(line.substr(offset + 5, 12)).c_str(), nullptr, 0))];
      thread->name = line.substr(1, line.rfind('"') - 1);
      is_counted_as_waiting = false;
    } else if (thread != nullptr && line.find("Thread.State:") != std::string_view::npos) {
      is_counted_as_waiting = line.find("RUNNABLE") == std::string_view::npos;
      if (is_counted_as_waiting) ++thread->waiting;
    } else if (is_counted_as_waiting && is_idle_frame(line)) {
      --thread->waiting;
      ++thread->idle;
      is_counted_as_waiting = false;
    }
  }
}

ThreadDumps sample_thread_dumps(const std::string& jcmd, pid_t pid, Seconds duration,
                                const std::function<void()>& on_poll) {
  ThreadDumps dumps_by_namespace_id;
  const auto deadline = Clock::now() + to_ticks(duration);
  do {
    // Starting jcmd costs far more than a dump, and it runs each line as a command.
    system::Subprocess jcmd_process(
        {jcmd, "-J-XX:TieredStopAtLevel=1", std::to_string(pid), join(system::CommandLine(6, "Thread.print"), "\n")});
    if (!jcmd_process.run_to_completion(std::chrono::seconds(30), on_poll) || jcmd_process.get_failure())
      throw MeasurementError("--jvm: jcmd failed: " + jcmd_process.get_output_tail());
    parse_thread_dumps(jcmd_process.get_output(), dumps_by_namespace_id);
  } while (Clock::now() < deadline);

  // A JVM in a container numbers its threads in its own PID namespace.
  ThreadDumps dumps;
  for (const pid_t id : system::list_numeric_entries(fmt::format("/proc/{}/task", pid))) {
    const auto namespace_id = static_cast<pid_t>(
        to_number(read_status_field(fmt::format("/proc/{}/task/{}/status", pid, id), "NSpid:")).value_or(id));
    if (dumps_by_namespace_id.contains(namespace_id)) dumps[id] = dumps_by_namespace_id[namespace_id];
  }
  return dumps;
}

}  // namespace pooltune::profiler
