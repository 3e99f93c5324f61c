#include "workload/compute.hpp"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <vector>

#include "stats/estimate.hpp"

namespace pooltune::workload {
namespace {

/// Each iteration depends on the previous one, so the speed depends on neither caches nor the compiler's vectoriser.
[[gnu::noinline]] void run_iterations(std::uint64_t count) {
  std::uint64_t state = count;
  for (std::uint64_t i = 0; i < count; ++i) state = (state ^ (state >> 29U)) * 0x9E3779B97F4A7C15U;
  prevent_optimization(state);
}

void run_iterations_until_stopped(double count, const std::stop_token& stop) {
  constexpr std::uint64_t stop_check_interval = 50'000;  // about 0.1 ms, so that a thousand threads stop promptly
  for (auto remaining = static_cast<std::uint64_t>(count); remaining > 0 && !stop.stop_requested();) {
    const auto batch_size = std::min(remaining, stop_check_interval);
    run_iterations(batch_size);
    remaining -= batch_size;
  }
}

double get_iterations_per_second() {
  static const double speed = [] {
    constexpr std::uint64_t sample_size = 500'000;
    // The median of many short samples is robust to interrupts and to CPU frequency ramp-up.
    std::vector<double> speeds(31);
    for (auto& sample_speed : speeds) {
      const auto start = read_thread_cpu_time();
      std::uint64_t iteration_count = 0;
      // The CPU clock has a coarse resolution in some sandboxes.
      for (; read_thread_cpu_time() == start || iteration_count == 0; iteration_count += sample_size)
        run_iterations(sample_size);
      sample_speed = static_cast<double>(iteration_count) / (read_thread_cpu_time() - start).count();
    }
    return stats::compute_median(speeds);
  }();
  return speed;
}

}  // namespace

Seconds read_thread_cpu_time() { return *read_cpu_clock(CLOCK_THREAD_CPUTIME_ID); }

void calibrate_cpu_loop() { get_iterations_per_second(); }

void consume_cpu_time(Seconds time, const std::stop_token& stop) {
  const double iteration_count = time.count() * get_iterations_per_second();
  constexpr auto min_corrected_time = std::chrono::microseconds(50);  // below it, the two clock reads cost too much
  if (time < min_corrected_time) return run_iterations(static_cast<std::uint64_t>(iteration_count));

  constexpr double max_correction = 0.12;
  const auto start = read_thread_cpu_time();
  run_iterations_until_stopped(iteration_count * (1 - max_correction), stop);
  const Seconds elapsed = read_thread_cpu_time() - start;
  const double remaining_fraction =
      elapsed > Seconds::zero() ? (1 - max_correction) * (time / elapsed - 1) : max_correction;
  run_iterations_until_stopped(iteration_count * std::clamp(remaining_fraction, 0.0, 2 * max_correction), stop);
}

}  // namespace pooltune::workload
