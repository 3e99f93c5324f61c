#include "model/simulation.hpp"

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "base/units.hpp"
#include "domain/measurement.hpp"
#include "domain/task_shape.hpp"
#include "model/arrivals.hpp"
#include "model/latency.hpp"
#include "model/machine.hpp"
#include "model/queueing.hpp"
#include "model/task.hpp"

namespace pooltune::model {
namespace {

Clock::time_point to_time_point(double seconds) { return Clock::time_point(to_ticks(Seconds(seconds))); }

/// The admission rule of pool::ThreadPool, fed by one generator that the rejection policy may block.
class SimulatedPool {
 public:
  /// Tasks that arrive before `window_start` are the warm-up.
  SimulatedPool(const pool::Options& options, SimulatedMachine machine, std::vector<double> arrivals,
                double window_start)
      : options_(options),
        max_threads_(options.max.value_or(options.core)),
        machine_(std::move(machine)),
        arrivals_(std::move(arrivals)),
        start_times_(arrivals_.size()),
        window_start_(window_start) {}

  SimulationResult run_simulation() {
    for (;;) {
      const bool can_arrive = next_task_ < arrivals_.size() && !is_generator_blocked_ && !caller_task_;
      if (const auto task = machine_.run_until(can_arrive ? arrivals_[next_task_] : SimulatedMachine::infinite_time)) {
        finish_task(*task);
      } else if (can_arrive) {
        admit_task();
      } else {
        break;
      }
    }
    counts_.submitted = counts_.completed + counts_.rejected + counts_.discarded;
    return summarize_window();
  }

 private:
  SimulationResult summarize_window() const {
    const double window = arrivals_.back() - window_start_;
    const auto submitted = static_cast<double>(counts_.submitted);
    const bool overloaded = static_cast<double>(finished_in_window_) < 0.9 * submitted ||
                            static_cast<double>(counts_.rejected + counts_.discarded) > max_shed_fraction * submitted;
    // An overloaded pool stays saturated long after the last arrival, which gives the larger sample.
    const double throughput =
        std::max(static_cast<double>(finished_in_window_) / window,
                 static_cast<double>(counts_.completed + warm_up_in_window_) / (machine_.get_time() - window_start_));
    const double wait_probability =
        static_cast<double>(delayed_count_) / static_cast<double>(std::max<std::uint64_t>(counts_.completed, 1));
    return {throughput,   Seconds(window), latencies_.summarize_latencies(), counts_, {overloaded, wait_probability},
            peak_threads_};
  }

  void admit_task() {
    const double idle_cutoff = machine_.get_time() - Seconds(options_.keep_alive).count();
    const std::size_t min_threads = options_.core_timeout ? 0 : std::size_t{options_.core};
    for (; thread_count_ > min_threads && !idle_since_.empty() && idle_since_.front() < idle_cutoff; --thread_count_)
      idle_since_.pop_front();

    const bool has_capacity = queue_.size() < options_.queue.capacity;
    const bool should_grow = thread_count_ < max_threads_ && idle_since_.empty() &&
                             (!has_capacity || options_.growth == pool::Growth::threads_first);
    if (thread_count_ < std::max<std::size_t>(options_.core, 1) || should_grow) {
      peak_threads_ = std::max(peak_threads_.value_or(0), static_cast<int>(++thread_count_));
      start_task(next_task_++);
    } else if (!idle_since_.empty()) {
      idle_since_.pop_back();
      start_task(next_task_++);
    } else if (has_capacity) {
      queue_.push_back(next_task_++);
    } else {
      apply_rejection_policy();
    }
  }

  void apply_rejection_policy() {
    switch (options_.rejection) {
      case pool::Rejection::abort:
        return record_rejection(next_task_++, counts_.rejected);
      case pool::Rejection::discard:
        return record_rejection(next_task_++, counts_.discarded);
      case pool::Rejection::discard_oldest:
        record_rejection(queue_.front(), counts_.discarded);
        return queue_.pop_front();
      case pool::Rejection::caller_runs:
        caller_task_ = next_task_;
        return start_task(next_task_++);
      case pool::Rejection::block:
        is_generator_blocked_ = true;
    }
  }

  void record_rejection(std::size_t task, std::uint64_t& count) {
    if (arrivals_[task] >= window_start_) ++count;
  }

  void start_task(std::size_t task) {
    start_times_[task] = machine_.get_time();
    machine_.start_task(task);
  }

  void finish_task(std::size_t task) {
    const double now = machine_.get_time();

    if (now >= window_start_ && now <= arrivals_.back()) ++finished_in_window_;
    if (now >= window_start_ && arrivals_[task] < window_start_) ++warm_up_in_window_;
    if (arrivals_[task] >= window_start_) {
      ++counts_.completed;
      if (start_times_[task] > arrivals_[task]) ++delayed_count_;
      latencies_.add(to_time_point(arrivals_[task]), to_time_point(start_times_[task]), to_time_point(now));
    }
    if (caller_task_ == task) return caller_task_.reset();
    is_generator_blocked_ = false;
    if (queue_.empty()) return idle_since_.push_back(now);
    start_task(queue_.front());
    queue_.pop_front();
  }

  const pool::Options& options_;
  const std::size_t max_threads_;
  SimulatedMachine machine_;
  const std::vector<double> arrivals_;
  std::vector<double> start_times_;
  const double window_start_;

  std::size_t next_task_ = 0;
  bool is_generator_blocked_ = false;
  std::optional<std::size_t> caller_task_;
  std::size_t thread_count_ = 0;
  std::deque<double> idle_since_;
  std::deque<std::size_t> queue_;

  std::size_t delayed_count_ = 0;
  std::size_t finished_in_window_ = 0;
  std::size_t warm_up_in_window_ = 0;
  LatencyHistograms latencies_;
  TaskCounts counts_;
  std::optional<int> peak_threads_;
};

}  // namespace

std::span<const Demand> Simulator::generate_demands(std::size_t count) {
  const auto draw_time = [&](Seconds mean) {
    // Exactly equal times would keep the threads synchronized, unlike on a real machine.
    const double jitter = shape_.distribution == Distribution::fixed ? 0.98 + 0.04 * random_.draw_uniform() : 1;
    return mean.count() > 0
               ? mean.count() * jitter * compute_quantile_factor(shape_.distribution, random_.draw_uniform())
               : 0;
  };
  while (demands_.size() < count)
    demands_.push_back({draw_time(shape_.cpu), draw_time(shape_.lock), draw_time(shape_.wait)});
  return std::span(demands_).first(count);
}

SimulationResult Simulator::simulate_open_loop(const pool::Options& options, double cpus, Load load,
                                               std::size_t task_count) {
  const Seconds warm_up = std::min(
      5 * shape_.get_total_time(),
      Seconds(std::max(static_cast<double>(task_count) / 2 / load.rate, 1.5 * shape_.get_total_time().count())));
  if (warm_up.count() * load.rate > 2e6)
    throw InputError("the arrival rate keeps over a million tasks in flight, which is the limit of the simulation");
  ArrivalTimes times(load, warm_up, seed_);
  std::vector<double> arrivals;
  for (std::size_t window_arrival_count = 0; window_arrival_count < task_count;) {
    arrivals.push_back((times.generate_arrival() + warm_up).count());
    if (arrivals.back() >= warm_up.count()) ++window_arrival_count;
  }
  SimulatedMachine machine(generate_demands(arrivals.size()), cpus, shape_.slots);
  return SimulatedPool(options, std::move(machine), std::move(arrivals), warm_up.count()).run_simulation();
}

SimulationResult Simulator::simulate_closed_loop(int threads, double cpus, std::size_t task_count) {
  const std::size_t warm_up = 3 * static_cast<std::size_t>(threads);
  const auto shared_demands = generate_demands(warm_up + task_count + threads);
  std::vector demands(shared_demands.begin(), shared_demands.end());
  if (shape_.distribution == Distribution::fixed && shape_.wait.count() > 0) {
    // Real slices are irregular, which limits synchronization. A spread of 20% fits measured curves.
    stats::Random random(seed_);
    for (auto& demand : demands) demand.cpu *= 0.8 + 0.4 * random.draw_uniform();
  }
  // Time slicing makes equal tasks finish together, and so wait together while the CPUs idle. 1.4 ms is Linux's slice
  // on two CPUs; a longer one synchronizes less. The second bound limits the events per task.
  const double time_slice = std::max(1.4e-3, shape_.cpu.count() / 32);
  SimulatedMachine machine(demands, cpus, shape_.slots, time_slice);
  std::vector<double> start_times;
  const auto start_task = [&] {
    machine.start_task(start_times.size());
    start_times.push_back(machine.get_time());
  };
  for (int thread = 0; thread < threads; ++thread) start_task();
  LatencyHistograms latencies;
  double window_start = 0;
  for (std::size_t finished_count = 0; finished_count < warm_up + task_count; start_task()) {
    const auto task = machine.run_until(SimulatedMachine::infinite_time);
    if (++finished_count <= warm_up) {
      window_start = machine.get_time();
    } else {
      latencies.add(to_time_point(start_times[*task]), to_time_point(start_times[*task]),
                    to_time_point(machine.get_time()));
    }
  }
  const Seconds window(machine.get_time() - window_start);
  return {static_cast<double>(task_count) / window.count(),
          window,
          latencies.summarize_latencies(),
          {.submitted = task_count, .completed = task_count}};
}

}  // namespace pooltune::model
