#include "profiler/thread_sampler.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "base/descriptor.hpp"
#include "base/errors.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "stats/random.hpp"
#include "system/process_tree.hpp"
#include "system/thread_times.hpp"

namespace pooltune::profiler {
namespace {

using namespace std::chrono_literals;

Seconds read_own_cpu_time() { return *read_cpu_clock(CLOCK_THREAD_CPUTIME_ID); }

/// A /proc file that is read repeatedly. With `keep_open` it holds a descriptor, which makes reads twice as fast.
class ProcFile {
 public:
  ProcFile(std::string path, bool keep_open) : path_(std::move(path)), keep_open_(keep_open) {}

  /// Empty, with the cause in errno, if it cannot be read. The view is valid until the next read of any file.
  std::string_view read_text() {
    static std::array<char, 256> buffer;
    if (!file_) file_ = Descriptor(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file_) return {};
    const auto count = pread(file_.get(), buffer.data(), buffer.size(), 0);
    if (!keep_open_ && count > 0) file_ = Descriptor();
    return {buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
  }

 private:
  std::string path_;
  bool keep_open_;
  Descriptor file_;
};

class ThreadSampler {
 public:
  ThreadSampler(pid_t pid, bool include_children) : pid_(pid), include_children_(include_children) {}

  /// Finds new threads, and reads every thread's times. Returns false once the process has exited.
  bool refresh_threads() {
    const auto root = system::find_process(pid_);
    if (!root || root->is_zombie) return false;
    auto processes = include_children_ ? system::list_descendants(pid_, {getpid()}) : std::vector<system::Process>();
    processes.push_back(*root);
    for (const auto& process : processes) {
      auto& cpu = process_cpu_.try_emplace(process.pid, has_started_ ? 0s : process.cpu).first->second;
      samples.process_cpu += process.cpu - std::exchange(cpu, process.cpu);
      for (const pid_t id : system::list_numeric_entries(fmt::format("/proc/{}/task", process.pid))) {
        if (!tracked_threads_.contains(id)) track_thread(process.pid, id);
      }
    }
    for (auto entry = tracked_threads_.begin(); entry != tracked_threads_.end();)
      entry = read_times(entry->second) ? std::next(entry) : tracked_threads_.erase(entry);
    pipe_cache_.clear();
    has_started_ = true;
    return true;
  }

  void sample_states() {
    ++samples.sample_count;
    for (auto& [id, tracked] : tracked_threads_) {
      auto& thread = samples.threads[tracked.index];
      const auto text = samples.permission_denied ? std::string_view() : tracked.syscall.read_text();
      if (text.empty() && (errno == EACCES || errno == EPERM)) samples.permission_denied = true;
      if (text.empty() && !samples.permission_denied) continue;
      ++thread.sample_count;
      switch (samples.permission_denied ? SleepKind::none : classify_sleep(text, [&](int descriptor) {
        return is_pipe(thread.process, descriptor);
      })) {
        case SleepKind::blocked:
          ++thread.blocked;
          break;
        case SleepKind::idle:
          ++thread.idle;
          break;
        case SleepKind::uncertain:
          ++thread.uncertain;
          break;
        case SleepKind::none:
          break;
      }
    }
  }

  ThreadSamples samples;

 private:
  struct TrackedThread {
    std::size_t index;
    ProcFile syscall;
    ProcFile schedstat;
    std::optional<system::Schedstat> last_times;
  };

  void track_thread(pid_t process, pid_t id) {
    const auto directory = fmt::format("/proc/{}/task/{}/", process, id);
    const bool keep_open = 2 * tracked_threads_.size() + 100 < static_cast<std::size_t>(sysconf(_SC_OPEN_MAX));
    // A thread that started during the sampling period has a baseline of 0.
    tracked_threads_.emplace(id, TrackedThread{samples.threads.size(),
                                               {directory + "syscall", keep_open},
                                               {directory + "schedstat", keep_open},
                                               has_started_ ? std::optional(system::Schedstat{}) : std::nullopt});
    samples.threads.push_back({process, id, std::string(trim(ProcFile(directory + "comm", false).read_text()))});
  }

  bool is_pipe(pid_t process, int descriptor) {
    const auto [entry, inserted] = pipe_cache_.try_emplace({process, descriptor}, false);
    std::error_code ignored;
    const auto target =
        inserted ? std::filesystem::read_symlink(fmt::format("/proc/{}/fd/{}", process, descriptor), ignored).string()
                 : "";
    if (inserted) entry->second = target.starts_with("pipe:") || target.starts_with("anon_inode:");
    return entry->second;
  }

  bool read_times(TrackedThread& tracked) {
    const auto text = tracked.schedstat.read_text();
    const auto times = system::parse_schedstat(text);
    auto& thread = samples.threads[tracked.index];
    if (times && tracked.last_times) {
      thread.cpu += times->cpu - tracked.last_times->cpu;
      thread.run_queue += times->run_queue - tracked.last_times->run_queue;
      thread.has_run = thread.cpu > 0s;
    }
    if (times) tracked.last_times = times;
    return !text.empty();
  }

  pid_t pid_;
  bool include_children_;
  bool has_started_ = false;
  std::map<pid_t, TrackedThread> tracked_threads_;
  std::map<pid_t, Seconds> process_cpu_;
  std::map<std::pair<pid_t, int>, bool> pipe_cache_;  ///< cleared by `refresh_threads`
};

}  // namespace

SleepKind classify_sleep(std::string_view syscall, const std::function<bool(int descriptor)>& is_pipe) {
  const auto number = to_number(syscall.substr(0, syscall.find(' ')));
  if (!number || std::abs(*number) > 1e15) return SleepKind::none;
  const auto get_argument = [&](std::size_t index) {
    return split_words(syscall).size() > index ? split_words(syscall)[index] : "";
  };
  switch (static_cast<long>(*number)) {
    case SYS_read:
      return is_pipe(static_cast<int>(std::strtol(std::string(get_argument(1)).c_str(), nullptr, 16)))
                 ? SleepKind::uncertain
                 : SleepKind::blocked;
    case SYS_accept:
    case SYS_accept4:
    case SYS_rt_sigtimedwait:
    case SYS_rt_sigsuspend:
      return SleepKind::idle;
#ifdef SYS_select
    case SYS_select:
#endif
    case SYS_pselect6:
      return get_argument(1) == "0x0" ? SleepKind::blocked : SleepKind::uncertain;  // with no descriptors it is a sleep
#ifdef SYS_poll
    case SYS_poll:
#endif
    case SYS_ppoll:
      return get_argument(2) == "0x0" || get_argument(2) == "0x1" ? SleepKind::blocked : SleepKind::uncertain;
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
    case SYS_restart_syscall:
    case SYS_futex:
      return SleepKind::uncertain;
    default:
      return SleepKind::blocked;
  }
}

ThreadSamples sample_threads(pid_t pid, bool include_children, Seconds duration, std::uint64_t seed,
                             const std::function<void()>& on_poll) {
  ThreadSampler sampler(pid, include_children);
  const auto cpu_before = read_own_cpu_time();
  if (!sampler.refresh_threads()) throw InputError(fmt::format("--pid {}: no such process", pid));
  const auto start = Clock::now();
  const auto end = start + to_ticks(duration);
  stats::Random random(seed);
  // The interval after a job is proportional to its CPU time. Jitter prevents aliasing with periodic work.
  const auto run_and_reschedule = [&](double cpu_share, Seconds min_interval, const auto& job) {
    const auto before = read_own_cpu_time();
    job();
    return Clock::now() +
           to_ticks(std::max(min_interval, (read_own_cpu_time() - before) / cpu_share) * (0.5 + random.draw_uniform()));
  };
  auto next_sample = start;
  auto next_refresh = start + 100ms;
  auto& samples = sampler.samples;
  for (auto now = start; now < end && !samples.process_exited && !is_interrupted(); now = Clock::now()) {
    if (now >= next_sample) next_sample = run_and_reschedule(0.01, 10ms, [&] { sampler.sample_states(); });
    if (now >= next_refresh)
      next_refresh = run_and_reschedule(0.003, 100ms, [&] { samples.process_exited = !sampler.refresh_threads(); });
    on_poll();
    std::this_thread::sleep_until(std::min({next_sample, next_refresh, end, now + 200ms}));
  }
  samples.duration = Clock::now() - start;
  samples.process_exited = !sampler.refresh_threads();
  samples.own_cpu = read_own_cpu_time() - cpu_before;
  return std::move(samples);
}

}  // namespace pooltune::profiler
