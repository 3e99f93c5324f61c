#include "system/supervisor.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <array>
#include <charconv>
#include <csignal>
#include <string_view>

namespace pooltune::system {
namespace {

void send_event(int socket, const SupervisorEvent& event) { send(socket, &event, sizeof(event), MSG_NOSIGNAL); }

Seconds to_seconds(timeval time) { return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec); }

[[noreturn]] void exec_program(const SupervisorOptions& options) {
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (options.affinity != nullptr) sched_setaffinity(0, sizeof(cpu_set_t), options.affinity);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(options.output_descriptor, STDOUT_FILENO);
  dup2(options.output_descriptor, STDERR_FILENO);
  sigset_t no_signals;
  sigemptyset(&no_signals);
  sigprocmask(SIG_SETMASK, &no_signals, nullptr);
  execvp(options.arguments[0], options.arguments);
  send_event(options.control_socket, {.kind = SupervisorEvent::Kind::exec_failed, .code = errno});
  _exit(127);
}

/// Field 4 of /proc/`name`/stat, or 0.
pid_t read_parent_pid(int proc_directory, const char* name) {
  const int process_directory = openat(proc_directory, name, O_RDONLY | O_DIRECTORY);
  const int file = openat(process_directory, "stat", O_RDONLY);
  std::array<char, 256> buffer;
  const auto length = read(file, buffer.data(), buffer.size());
  close(file);
  close(process_directory);
  const std::string_view text(buffer.data(), length > 0 ? static_cast<std::size_t>(length) : 0);
  const auto name_end = text.rfind(')');  // followed by " S 1234"
  pid_t parent_pid = 0;
  if (name_end != text.npos && name_end + 4 < text.size())
    std::from_chars(text.data() + name_end + 4, text.data() + text.size(), parent_pid);
  return parent_pid;
}

/// A child's pid cannot be reused before we reap it, so this never signals an unrelated process.
void signal_children(int signal) {
  const int proc_directory = open("/proc", O_RDONLY | O_DIRECTORY);
  alignas(dirent64) std::array<char, 16384> buffer;
  for (ssize_t length = 0; (length = getdents64(proc_directory, buffer.data(), buffer.size())) > 0;) {
    for (ssize_t offset = 0; offset < length;) {
      const auto* entry = reinterpret_cast<const dirent64*>(buffer.data() + offset);
      offset += entry->d_reclen;
      const std::string_view name = entry->d_name;
      pid_t pid = 0;
      std::from_chars(name.data(), name.data() + name.size(), pid);
      if (pid <= 0 || read_parent_pid(proc_directory, entry->d_name) != getpid()) continue;
      if (kill(-pid, signal) != 0) kill(pid, signal);
    }
  }
  close(proc_directory);
}

class Supervisor {
 public:
  Supervisor(pid_t program_pid, Clock::time_point start, int socket, int child_signals)
      : program_pid_(program_pid), start_(start), socket_(socket), child_signals_(child_signals) {}

  void supervise_tree() {
    using namespace std::chrono_literals;
    bool owner_gone = false;
    while (!owner_gone && reap_children()) owner_gone = wait_for_event(socket_, -1);
    // An owner that is alive has sent SIGTERM to the whole tree, and says so with one byte before the end of file.
    if (char byte = 0; owner_gone && recv(socket_, &byte, 1, MSG_DONTWAIT) <= 0) signal_children(SIGTERM);
    // Only a process that we may not signal, or one in uninterruptible sleep, lasts until the timeout. The children of
    // a killed process become ours, so repeating the kill reaches every level.
    for (const auto since = Clock::now(); reap_children() && Clock::now() < since + 5s; wait_for_event(-1, 20)) {
      if (Clock::now() >= since + termination_grace_period) signal_children(SIGKILL);
    }
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    send_event(socket_, {.kind = SupervisorEvent::Kind::tree_exited,
                         .reaped_cpu = to_seconds(usage.ru_utime) + to_seconds(usage.ru_stime),
                         .max_resident_bytes = static_cast<std::uint64_t>(usage.ru_maxrss) * 1024});
  }

 private:
  /// Returns true while some child is still running.
  bool reap_children() {
    SupervisorEvent event;
    int status = 0;
    pid_t pid = 0;
    while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
      if (pid == program_pid_) event = {SupervisorEvent::Kind::program_exited, status, Clock::now() - start_};
    }
    event.has_orphans = pid == 0;
    if (event.kind == SupervisorEvent::Kind::program_exited) send_event(socket_, event);
    return pid == 0;
  }

  /// Waits for SIGCHLD or for `socket`. Returns true if the socket is readable or closed.
  bool wait_for_event(int socket, int timeout_ms) const {
    std::array<pollfd, 2> events{{{socket, POLLIN, 0}, {child_signals_, POLLIN, 0}}};
    poll(events.data(), events.size(), timeout_ms);
    signalfd_siginfo info;
    [[maybe_unused]] const auto length = read(child_signals_, &info, sizeof(info));
    return events[0].revents != 0;
  }

  pid_t program_pid_;
  Clock::time_point start_;
  int socket_;
  int child_signals_;
};

}  // namespace

void run_supervisor(const SupervisorOptions& options) noexcept {
  // A signal to pooltune's process group, or to every process of its name, must not reach the supervisor.
  sigset_t signals;
  sigfillset(&signals);
  sigprocmask(SIG_SETMASK, &signals, nullptr);
  setsid();
  prctl(PR_SET_NAME, "tree-supervisor");
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  signal(SIGCHLD, SIG_DFL);

  const auto start = Clock::now();
  const pid_t program_pid = _Fork();
  if (program_pid == 0) exec_program(options);
  if (program_pid < 0) {
    send_event(options.control_socket, {.kind = SupervisorEvent::Kind::exec_failed, .code = errno});
    _exit(1);
  }

  // An inherited copy of any control socket's other end would hide its end of file.
  constexpr int socket = 0;
  dup2(options.control_socket, socket);
  closefrom(socket + 1);
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  Supervisor(program_pid, start, socket, signalfd(-1, &signals, SFD_NONBLOCK)).supervise_tree();
  _exit(0);
}

}  // namespace pooltune::system
