#include "system/subprocess.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <wordexp.h>
#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace pooltune::system {

using namespace std::chrono_literals;

CommandLine split_command(const std::string& text) {
  wordexp_t expanded{};
  if (wordexp(text.c_str(), &expanded, WRDE_NOCMD) != 0) {
    throw InputError("no shell is involved, so close the quotes, and put any of | & ; < > ( ) inside sh -c '...': " +
                     text);
  }
  CommandLine command(expanded.we_wordv, expanded.we_wordv + expanded.we_wordc);
  wordfree(&expanded);
  if (command.empty()) throw InputError("the command is empty");
  if (command.front().find('=') < command.front().find('/')) command.insert(command.begin(), "env");
  return command;
}

std::vector<char*> to_exec_arguments(CommandLine& command) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  return arguments;
}

Subprocess::Subprocess(CommandLine command, std::span<const int> cpus) : program_name_(command.front()) {
  auto arguments = to_exec_arguments(command);
  cpu_set_t affinity;
  CPU_ZERO(&affinity);
  for (const int cpu : cpus) CPU_SET(cpu, &affinity);

  std::array<int, 2> ends{};
  check_syscall(pipe2(ends.data(), O_CLOEXEC), "cannot create a pipe");
  output_pipe_ = Descriptor(ends[0]);
  const Descriptor write_end(ends[1]);
  fcntl(output_pipe_.get(), F_SETPIPE_SZ, mebibyte);
  fcntl(output_pipe_.get(), F_SETFL, O_NONBLOCK);
  check_syscall(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "cannot create a socket pair");
  control_socket_ = Descriptor(ends[0]);
  const Descriptor supervisor_end(ends[1]);

  started_at_ = Clock::now();
  supervisor_pid_ = check_syscall(fork(), "cannot start a process");
  if (supervisor_pid_ == 0)
    run_supervisor({arguments.data(), write_end.get(), supervisor_end.get(), cpus.empty() ? nullptr : &affinity});
}

bool Subprocess::read_output() {
  constexpr std::size_t retained_bytes = 16 * mebibyte;
  std::array<char, 65536> buffer;
  const auto count = output_pipe_ ? read(output_pipe_.get(), buffer.data(), buffer.size()) : 0;
  if (count == 0) output_pipe_ = Descriptor();
  if (count <= 0) return false;
  if (output_.size() >= 2 * retained_bytes - buffer.size()) output_.erase(0, output_.size() - retained_bytes);
  output_.append(buffer.data(), static_cast<std::size_t>(count));
  return true;
}

void Subprocess::read_events() {
  while (control_socket_) {
    SupervisorEvent event;
    const auto length = recv(control_socket_.get(), &event, sizeof(event), MSG_DONTWAIT);
    if (length < 0 && (errno == EAGAIN || errno == EINTR)) return;
    if (length < 0 && errno == ECONNRESET) continue;  // it exited with our byte unread; its events are still queued
    if (length <= 0) {
      control_socket_ = Descriptor();
      // The supervisor was killed, and the program with it by its parent-death signal.
      if (!exit_) exit_ = {.code = SIGKILL, .elapsed = get_elapsed_time()};
    } else if (event.kind == SupervisorEvent::Kind::exec_failed) {
      exec_error_ = event.code;
    } else if (event.kind == SupervisorEvent::Kind::program_exited) {
      exit_ = event;
    } else {
      final_cpu_time_ = event.reaped_cpu;
      // A child starts as a copy of this process, so a peak no higher than ours may not be the program's.
      rusage own_usage{};
      getrusage(RUSAGE_SELF, &own_usage);
      if (event.max_resident_bytes > static_cast<std::uint64_t>(own_usage.ru_maxrss) * 1024)
        peak_memory_bytes_ = std::max(peak_memory_bytes_, event.max_resident_bytes);
    }
  }
}

void Subprocess::wait_for_activity(std::chrono::milliseconds timeout) const {
  std::array<pollfd, 2> events{{{output_pipe_.get(), POLLIN, 0}, {control_socket_.get(), POLLIN, 0}}};
  poll(events.data(), events.size(), static_cast<int>(timeout.count()));
}

bool Subprocess::wait_for_exit(Seconds timeout) {
  for (const auto deadline = Clock::now() + to_ticks(timeout);;) {
    read_output();
    read_events();
    if (exec_error_)
      throw InputError(fmt::format("cannot run {}: {}", program_name_, std::generic_category().message(*exec_error_)));
    const auto remaining = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (exit_ || remaining <= 0ms) return exit_.has_value();
    wait_for_activity(remaining);
  }
}

bool Subprocess::run_to_completion(Seconds timeout, const std::function<void()>& on_poll) {
  do {
    on_poll();
  } while (!wait_for_exit(std::min<Seconds>(20ms, timeout - get_elapsed_time())) && get_elapsed_time() < timeout);
  const bool exited_in_time = exit_.has_value();
  terminate_tree();
  return exited_in_time;
}

std::vector<Process> Subprocess::sample_tree() {
  if (supervisor_pid_ == 0) return {};
  auto processes = list_descendants(supervisor_pid_);
  std::uint64_t resident_bytes = 0;
  int thread_count = 0;
  for (const auto& process : processes) {
    resident_bytes += process.resident_bytes;
    thread_count += process.thread_count;
  }
  // Forked workers share pages, which the sum counts once for each. The exact figure is slow, so it is read only where
  // it could raise the peak.
  if (processes.size() > 1 && resident_bytes > peak_memory_bytes_ && Clock::now() >= next_memory_read_) {
    const auto start = Clock::now();
    std::uint64_t proportional_bytes = 0;
    for (const auto& process : processes)
      proportional_bytes += read_proportional_bytes(process.pid).value_or(process.resident_bytes);
    peak_memory_bytes_ = std::max(peak_memory_bytes_, proportional_bytes);
    next_memory_read_ = Clock::now() + 20 * (Clock::now() - start);
  } else if (processes.size() == 1) {
    peak_memory_bytes_ = std::max(peak_memory_bytes_, resident_bytes);
  }
  peak_thread_count_ = std::max(peak_thread_count_, thread_count);
  return processes;
}

Seconds Subprocess::read_cpu_time() {
  if (supervisor_pid_ == 0) return final_cpu_time_;
  Seconds total = find_process(supervisor_pid_).value_or(Process{}).reaped_cpu;
  for (const auto& process : sample_tree()) {
    // The CPU clock counts nanoseconds, whereas /proc counts hundredths of a second.
    clockid_t clock{};
    const auto exact = clock_getcpuclockid(process.pid, &clock) == 0 ? read_cpu_clock(clock) : std::nullopt;
    total += process.reaped_cpu + exact.value_or(process.cpu);
  }
  return total;
}

void Subprocess::terminate_tree() noexcept {
  if (supervisor_pid_ == 0) return;
  if (!exit_ || exit_->has_orphans) {
    const auto processes = sample_tree();
    for (const auto& process : processes) kill(process.pid, SIGTERM);
    if (!processes.empty()) send(control_socket_.get(), "T", 1, MSG_NOSIGNAL);
    shutdown(control_socket_.get(), SHUT_WR);
  }
  for (read_events(); control_socket_; read_events()) {
    if (!read_output()) wait_for_activity(20ms);
  }
  waitpid(std::exchange(supervisor_pid_, 0), nullptr, 0);
  for (int read_count = 0; read_count < 32 && read_output();) ++read_count;
}

std::optional<std::string> Subprocess::get_failure() const {
  if (!exit_ || exit_->code == 0) return std::nullopt;
  const int status = exit_->code;
  if (WIFEXITED(status)) return fmt::format("it exited with status {}", WEXITSTATUS(status));
  return fmt::format("it was killed by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
}

std::string Subprocess::get_output_tail() const {
  constexpr std::size_t max_bytes = 1000;
  constexpr std::size_t max_line_count = 6;
  auto tail = trim(output_);
  if (tail.size() > max_bytes) {
    // A cut line could hold a secret without the name that marks it as one, so only whole lines are kept.
    const auto line_start = tail.find('\n', tail.size() - max_bytes);
    tail = line_start != tail.npos ? tail.substr(line_start + 1) : tail.substr(tail.rfind('\n') + 1, max_bytes);
  }
  const auto lines = split_lines(tail);
  return join({lines.end() - static_cast<std::ptrdiff_t>(std::min(lines.size(), max_line_count)), lines.end()}, "\n");
}

}  // namespace pooltune::system
