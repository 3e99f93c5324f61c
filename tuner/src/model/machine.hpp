#pragma once

#include <deque>
#include <functional>
#include <limits>
#include <optional>
#include <queue>
#include <span>
#include <vector>

namespace pooltune::model {

/// One simulated task's times, in seconds.
struct Demand {
  double cpu = 0;
  double lock = 0;
  double wait = 0;
};

/// Simulated CPUs, one lock and a number of permits, through which tasks pass. The lock and the permits are first come,
/// first served. The CPUs are shared equally among the runnable tasks or, with a time slice, scheduled round-robin.
class SimulatedMachine {
 public:
  static constexpr double infinite_time = std::numeric_limits<double>::infinity();

  /// A task is an index into `demands`.
  SimulatedMachine(std::span<const Demand> demands, double cpus, std::optional<int> slots,
                   double time_slice = infinite_time)
      : demands_(demands),
        cpus_(cpus),
        time_slice_(time_slice),
        free_slots_(slots.value_or(std::numeric_limits<int>::max())) {}

  double get_time() const noexcept { return now_; }
  void start_task(std::size_t task);
  /// Runs until a task ends, and returns it; or until `time_limit`, and returns nothing.
  std::optional<std::size_t> run_until(double time_limit);

 private:
  struct Event {
    bool operator>(const Event& other) const noexcept { return time > other.time; }
    double time;
    std::size_t task;
    double remaining_cpu = 0;  ///< after this time slice
  };
  using EventQueue = std::priority_queue<Event, std::vector<Event>, std::greater<>>;

  void finish_cpu_phase(std::size_t task);
  void grant_resources();
  void dispatch_tasks();

  std::span<const Demand> demands_;
  double cpus_;
  double time_slice_;
  double now_ = 0;
  double virtual_time_ = 0;  ///< the CPU time of a task that had been runnable since time 0
  EventQueue cpu_events_;    ///< ordered by virtual time
  EventQueue wait_events_;   ///< ordered by simulated time
  std::deque<Event> run_queue_;
  std::optional<std::size_t> lock_holder_;
  std::deque<std::size_t> lock_queue_;
  int free_slots_;
  std::deque<std::size_t> slot_queue_;
};

}  // namespace pooltune::model
