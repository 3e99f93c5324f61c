#pragma once

#include <atomic>
#include <ctime>
#include <deque>
#include <mutex>
#include <optional>
#include <stop_token>
#include <vector>

#include "domain/measurement.hpp"
#include "load/first_error.hpp"
#include "load/window.hpp"
#include "model/latency.hpp"
#include "pool/thread_pool.hpp"
#include "system/thread_times.hpp"
#include "workload/workload.hpp"

namespace pooltune::load {

/// What the active workers did during a window.
struct WindowResults {
  LatencyBreakdown latency;
  TaskCounts counts;
  TaskCost cost;
};

/// A pool with exactly one task in flight for each active worker: a worker that completes one submits the next. So no
/// producer thread caps a large machine, no policy adds a thread or sheds load, and a size means the same under every
/// queue. Inactive workers are parked, and keep their threads and their per-thread state.
///
/// One controlling thread calls every member function.
class SaturatedPool {
 public:
  SaturatedPool(pool::Options options, const workload::Workload& workload, workload::SamplingMethod sampling);
  SaturatedPool(const SaturatedPool&) = delete;
  SaturatedPool& operator=(const SaturatedPool&) = delete;
  ~SaturatedPool();

  /// Grows the pool as far as an overload would.
  void start_workers();
  /// Grows a pool of a fixed size to `count` threads. Throws MeasurementError if they cannot be created.
  void add_workers(std::size_t count);
  /// Every worker is initialized, and no task of `start_workers` is left. Required by `set_active_count`.
  bool is_ready() const;
  std::size_t get_thread_count() const { return pool_->stats().threads; }

  /// The workers beyond `count` park as their tasks complete.
  void set_active_count(std::size_t count);
  /// Those that have yet to park.
  std::size_t count_surplus_workers() const;

  // Of the active workers.
  const std::vector<const CompletionCounter*>& get_counters() const noexcept { return counters_; }
  std::uint64_t count_completions() const;
  Seconds read_worker_cpu_time() const;

  void open_window(const Window& window);
  WindowResults close_window();

  void throw_if_failed() const { error_.throw_if_set(); }

 private:
  struct ThreadSample {
    system::ThreadTimes times;
    Clock::time_point time;
    std::uint64_t task_count = 0;
  };

  struct WindowState {
    Window window;
    bool takes_samples = false;
    model::LatencyHistograms latencies{};
    std::optional<ThreadSample> first_sample{};
    ThreadSample last_sample{};
  };

  struct alignas(128) Worker {
    workload::TaskFunction task;
    clockid_t cpu_clock{};
    std::optional<Clock::time_point> resubmit_time;
    std::atomic<bool> is_active{true};
    std::atomic<bool> is_parked{false};
    std::mutex mutex;  ///< guards the rest; only opening and closing a window contend for it
    CompletionCounter counter;
    std::optional<WindowState> state;
  };

  void initialize_worker(const workload::Workload& workload, workload::SamplingMethod sampling);
  void submit_task(Clock::time_point now);
  void run_task(Clock::time_point submitted);
  void resubmit_or_park(Worker& worker);

  static thread_local Worker* current_worker;

  pool::Queue queue_;
  mutable std::mutex mutex_;  ///< guards `workers_` while threads start
  std::deque<Worker> workers_;
  std::vector<Worker*> started_workers_;  ///< those that have been given a task
  std::vector<const CompletionCounter*> counters_;
  std::stop_source stop_;
  FirstError error_;
  std::optional<pool::ThreadPool> pool_;
};

}  // namespace pooltune::load
