#pragma once

#include <sys/types.h>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/descriptor.hpp"
#include "base/signals.hpp"
#include "base/units.hpp"
#include "system/process_tree.hpp"
#include "system/supervisor.hpp"

namespace pooltune::system {

using CommandLine = std::vector<std::string>;

/// Splits a command that was given as one string, with a shell's quoting and variable expansion. Throws InputError.
CommandLine split_command(const std::string& text);

/// The argv for execvp. It points into `command`.
std::vector<char*> to_exec_arguments(CommandLine& command);

/// A program and all its descendants. Each instance has its own supervisor process, so several can run at once, and
/// the tree ends even if this process is killed. Standard input is empty; standard output and error are merged.
class Subprocess {
 public:
  /// `cpus` is the program's affinity mask; if it is empty, ours is inherited.
  explicit Subprocess(CommandLine command, std::span<const int> cpus = {});
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess() { terminate_tree(); }

  /// Collects output for up to `timeout`. Returns true once the program has exited. Throws InputError if it could not
  /// be executed.
  bool wait_for_exit(Seconds timeout);

  /// Waits until the program exits, calling `on_poll` every 20 ms, and then terminates the tree. Returns false if it
  /// ran for `timeout` first.
  bool run_to_completion(Seconds timeout, const std::function<void()>& on_poll);

  /// Sends SIGTERM to every process of the tree, then SIGKILL after the grace period, and waits for them.
  void terminate_tree() noexcept;

  /// Such as `it exited with status 3`. Absent while the program runs, and if it succeeded.
  std::optional<std::string> get_failure() const;
  /// Descendants were still running when the program exited.
  bool has_orphans() const noexcept { return exit_ && exit_->has_orphans; }
  /// The program and all its descendants have exited.
  bool has_tree_exited() const noexcept { return !control_socket_; }
  Seconds get_elapsed_time() const { return exit_ ? exit_->elapsed : Seconds(Clock::now() - started_at_); }

  /// At least the last 16 MiB.
  const std::string& get_output() const noexcept { return output_; }
  /// The last few lines, not redacted.
  std::string get_output_tail() const;

  /// Lists the tree's processes, and updates the peaks. Each call scans all of /proc.
  std::vector<Process> sample_tree();
  /// The tree's CPU time so far.
  Seconds read_cpu_time();
  /// The largest total that `sample_tree` saw, or the largest peak of any one process.
  std::uint64_t get_peak_memory_bytes() const noexcept { return peak_memory_bytes_; }
  int get_peak_thread_count() const noexcept { return peak_thread_count_; }

 private:
  bool read_output();
  void read_events();
  void wait_for_activity(std::chrono::milliseconds timeout) const;

  DeferredInterrupts deferred_interrupts_;
  std::string program_name_;
  pid_t supervisor_pid_ = 0;  ///< 0 once it is reaped
  Descriptor control_socket_;
  Descriptor output_pipe_;
  Clock::time_point started_at_;
  std::optional<int> exec_error_;
  std::optional<SupervisorEvent> exit_;
  std::string output_;
  Seconds final_cpu_time_{};
  std::uint64_t peak_memory_bytes_ = 0;
  Clock::time_point next_memory_read_{};
  int peak_thread_count_ = 0;
};

}  // namespace pooltune::system
