#pragma once

#include <benchmark/benchmark.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

namespace bench {

using Clock = std::chrono::steady_clock;

/// Counts the tasks completed since its construction. Each thread has its own cache line, to avoid false sharing.
class CompletionCounter {
 public:
  static void record_completion() {
    static thread_local std::atomic<std::int64_t>* thread_counter = nullptr;
    if (thread_counter == nullptr) thread_counter = &counters[next_counter_index++ % counters.size()].value;
    thread_counter->store(thread_counter->load(std::memory_order_relaxed) + 1, std::memory_order_release);
  }

  /// Polls until `task_count` tasks have completed. Sleeps between polls, so that it takes no CPU from the workers.
  void wait_for_tasks(std::int64_t task_count) const {
    const auto start_time = Clock::now();
    while (sum_counters() - initial_count_ < task_count) {
      std::this_thread::sleep_for(
          std::max<Clock::duration>(std::chrono::microseconds(1), (Clock::now() - start_time) / 50));
    }
  }

 private:
  struct alignas(128) Counter {
    std::atomic<std::int64_t> value;
  };

  static std::int64_t sum_counters() {
    std::int64_t sum = 0;
    for (const auto& counter : counters) sum += counter.value.load(std::memory_order_acquire);
    return sum;
  }

  static inline std::array<Counter, 512> counters;  ///< exceeds the live thread count of every scenario
  static inline std::atomic<std::size_t> next_counter_index;
  std::int64_t initial_count_ = sum_counters();
};

class DurationSamples {
 public:
  void add_sample(std::chrono::duration<double> time) {
    const std::lock_guard lock(mutex_);
    seconds_.push_back(time.count());
  }
  double compute_quantile(double fraction) {
    const auto nth = seconds_.begin() + static_cast<int>(fraction * static_cast<double>(seconds_.size()));
    std::nth_element(seconds_.begin(), nth, seconds_.end());
    return *nth;
  }

 private:
  std::mutex mutex_;
  std::vector<double> seconds_;
};

inline double read_cpu_seconds(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

/// Threads that spin until destruction.
class BackgroundLoad {
 public:
  explicit BackgroundLoad(int thread_count) : clocks_(thread_count) {
    for (auto& clock : clocks_) {
      threads_.emplace_back([](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
        }
      });
      pthread_getcpuclockid(threads_.back().native_handle(), &clock);
    }
  }
  double get_cpu_seconds() const {
    double sum = 0;
    for (const auto clock : clocks_) sum += read_cpu_seconds(clock);
    return sum;
  }

 private:
  std::vector<clockid_t> clocks_;
  std::vector<std::jthread> threads_;
};

/// A chain of 4,000 dependent cycles: about a microsecond. `microsecond/bare` measures its exact cost.
[[gnu::noinline]] inline void compute_one_microsecond() {
  static thread_local std::uint64_t state = 1;
  auto value = state;
  for (int i = 0; i < 800; ++i) value = (value ^ (value >> 29U)) * 0x9E3779B97F4A7C15U;
  state = value;
}

inline constexpr int sleeping_thread_count = 256;
inline void sleep_one_millisecond() { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }

}  // namespace bench
