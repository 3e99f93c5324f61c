#include "system/host_monitor.hpp"

#include <unistd.h>
#include <algorithm>
#include <limits>

#include "base/text.hpp"

namespace pooltune::system {

HostMonitor::HostMonitor(Topology topology) : topology_(std::move(topology)), sorted_cpus_(topology_.cpus) {
  std::ranges::sort(sorted_cpus_);
  if (topology_.cpu_quota_file) cpu_stat_path_ = Path(*topology_.cpu_quota_file).replace_filename("cpu.stat");
}

HostSample HostMonitor::take_sample() const {
  HostSample sample;
  const auto cpu_stat = try_read_file(cpu_stat_path_).value_or("");
  sample.period_count = find_keyed_number(cpu_stat, "nr_periods").value_or(0);
  sample.throttled_period_count = find_keyed_number(cpu_stat, "nr_throttled").value_or(0);

  // The lines are `cpuN user nice system idle iowait irq softirq steal`.
  const Seconds tick(1.0 / static_cast<double>(sysconf(_SC_CLK_TCK)));
  const auto proc_stat = try_read_file("/proc/stat").value_or("");
  for (const auto line : split(proc_stat, '\n')) {
    if (!line.starts_with("cpu")) break;
    const auto fields = split_words(line);
    const auto cpu = to_number(fields[0].substr(3));
    if (fields.size() < 9 || !cpu || !std::ranges::binary_search(sorted_cpus_, static_cast<int>(*cpu))) continue;
    const auto read_column = [&](std::size_t index) { return tick * to_number(fields[index]).value_or(0); };
    // Interrupt time is excluded: during a trial it is mostly the trial's own timers and I/O.
    sample.busy += read_column(1) + read_column(2) + read_column(3);
    sample.idle += read_column(4) + read_column(5);
    sample.steal += read_column(8);
  }
  sample.own_cpu = *read_cpu_clock(CLOCK_PROCESS_CPUTIME_ID);
  sample.time = Clock::now();
  return sample;
}

HostActivity HostMonitor::compute_activity(const HostSample& from, const HostSample& to, Seconds child_cpu) const {
  const Seconds span = to.time - from.time;
  const auto cpu_count = static_cast<double>(topology_.cpus.size());
  const double own = (to.own_cpu - from.own_cpu + child_cpu) / span;
  const double steal = (to.steal - from.steal) / span;
  // Busy time is sampled at ticks, and idle time is exact only on some kernels, so take the lower estimate.
  const double busy = std::min((to.busy - from.busy) / span, cpu_count - (to.idle - from.idle) / span - steal);
  HostActivity activity{.other_cpus = std::max(0.0, busy - own), .steal_cpus = steal};
  if (to.period_count > from.period_count) {
    activity.throttled_fraction =
        (to.throttled_period_count - from.throttled_period_count) / (to.period_count - from.period_count);
  }
  return activity;
}

double HostMonitor::read_memory_limit() const {
  constexpr double usable_share = 0.8;
  double limit = std::numeric_limits<double>::infinity();
  const auto meminfo = try_read_file("/proc/meminfo").value_or("");
  const auto total = find_keyed_number(meminfo, "MemTotal:");
  const auto available = find_keyed_number(meminfo, "MemAvailable:");
  if (total && available) {
    // On a machine that is already over 80% full, half of the available memory is usable.
    limit = 1024 * std::max(*available - (1 - usable_share) * *total, *available / 2) +
            static_cast<double>(read_resident_bytes());
  }
  if (topology_.memory_limit_bytes)
    limit = std::min(limit, usable_share * static_cast<double>(*topology_.memory_limit_bytes));
  return limit;
}

std::uint64_t read_resident_bytes() {
  const auto status = try_read_file("/proc/self/status").value_or("");
  return static_cast<std::uint64_t>(1024 * find_keyed_number(status, "VmRSS:").value_or(0));
}

}  // namespace pooltune::system
