#include "system/thread_times.hpp"

#include <sys/resource.h>

#include "base/files.hpp"
#include "base/text.hpp"

namespace pooltune::system {

std::optional<Schedstat> parse_schedstat(std::string_view text) {
  const auto fields = split_words(text);
  if (fields.size() < 3 || fields[2] == "0") return std::nullopt;  // a thread that exists has run at least once
  const auto cpu = to_number(fields[0]);
  const auto run_queue = to_number(fields[1]);
  if (!cpu || !run_queue) return std::nullopt;
  return Schedstat{Seconds(*cpu * 1e-9), Seconds(*run_queue * 1e-9)};
}

ThreadTimes read_thread_times() {
  ThreadTimes times;
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  times.context_switches = static_cast<double>(usage.ru_nvcsw + usage.ru_nivcsw);
  if (const auto totals = parse_schedstat(try_read_file("/proc/thread-self/schedstat").value_or(""))) {
    times.run_queue = totals->run_queue;
  }
  times.cpu = *read_cpu_clock(CLOCK_THREAD_CPUTIME_ID);  // schedstat's own value lags by up to a tick
  return times;
}

}  // namespace pooltune::system
