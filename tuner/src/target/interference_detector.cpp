#include "target/interference_detector.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <algorithm>
#include <thread>
#include <utility>

#include "base/text.hpp"
#include "system/process_tree.hpp"

namespace pooltune::target {

using namespace std::chrono_literals;

constexpr Seconds proc_stat_resolution = 15ms;  ///< it counts hundredths of a second

bool InterferenceDetector::is_disturbed(const MeasurementData& trial) const {
  if (!trial.host.other_cpus || trial.window <= 0s) return false;
  const auto cpu_count = static_cast<double>(host_.get_topology().cpus.size());
  const double own = trial.cpu.get_total();
  const double other = *trial.host.other_cpus;
  const double steal = trial.host.steal_cpus.value_or(0);
  const double resolution = proc_stat_resolution / trial.window;
  // Other processes matter only when the CPUs are nearly saturated. Steal always delays a runnable thread.
  const bool is_contended = own + other + steal > 0.85 * cpu_count && other > 0.05 * cpu_count + resolution;
  return is_contended || steal > 0.05 * std::max(1.0, own + other) + resolution;
}

std::optional<std::string> InterferenceDetector::find_busiest_process() {
  const auto previous = std::exchange(cpu_by_process_, {});
  std::optional<std::string> busiest;
  Seconds max_cpu = proc_stat_resolution;
  for (const pid_t pid : system::list_numeric_entries("/proc")) {
    const auto process = pid != getpid() ? system::find_process(pid) : std::nullopt;
    if (!process) continue;
    cpu_by_process_[pid] = process->cpu;
    const auto cpu = process->cpu - (previous.contains(pid) ? previous.at(pid) : 0s);
    if (previous.empty() || cpu <= max_cpu) continue;
    max_cpu = cpu;
    busiest = fmt::format("{} (pid {})", trim(try_read_file(fmt::format("/proc/{}/comm", pid)).value_or("?")), pid);
  }
  return busiest;
}

bool InterferenceDetector::is_server_activity(const MeasurementData& trial, const std::function<void()>& pause_work) {
  if (!trial.host.other_cpus || trial.host.steal_cpus > 0.1) return false;
  if (Clock::now() - to_ticks(trial.window) < server_seen_until_ && trial.window < 1s) return true;
  const double other = *trial.host.other_cpus;
  if (!trial.host.disturbed && (other < 0.25 || other * trial.window <= 2 * proc_stat_resolution)) return false;
  pause_work();
  std::this_thread::sleep_for(30ms);
  const auto before = host_.take_sample();
  std::this_thread::sleep_for(120ms);
  if (host_.compute_activity(before, host_.take_sample()).other_cpus > std::max(0.15, 0.3 * other)) return false;
  server_seen_until_ = Clock::now() + 2s;
  return true;
}

MeasurementData attribute_server_cpu(MeasurementData trial) {
  trial.cpu.server = std::exchange(*trial.host.other_cpus, 0);
  trial.cpu.tasks = trial.cpu.tasks.value_or(0) + *trial.cpu.server;
  trial.host.disturbed = false;
  return trial;
}

}  // namespace pooltune::target
