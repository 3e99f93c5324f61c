#include "model/machine.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace pooltune::model {

std::optional<std::size_t> SimulatedMachine::run_until(double time_limit) {
  for (;;) {
    const double speed = std::min(1.0, cpus_ / static_cast<double>(std::max<std::size_t>(cpu_events_.size(), 1)));
    const double next_cpu_event =
        cpu_events_.empty() ? infinite_time : now_ + std::max(0.0, cpu_events_.top().time - virtual_time_) / speed;
    const double next_wait_event = wait_events_.empty() ? infinite_time : wait_events_.top().time;
    const double next_time = std::max(now_, std::min({next_cpu_event, next_wait_event, time_limit}));
    if (next_time == infinite_time) return std::nullopt;
    virtual_time_ += (next_time - std::exchange(now_, next_time)) * speed;
    if (std::min(next_cpu_event, next_wait_event) > next_time) return std::nullopt;

    auto& events = next_cpu_event < next_wait_event ? cpu_events_ : wait_events_;
    const auto event = events.top();
    events.pop();
    if (&events == &wait_events_) {
      ++free_slots_;
      grant_resources();
      return event.task;
    }
    if (event.remaining_cpu > 0) {
      run_queue_.push_back(event);
    } else {
      finish_cpu_phase(event.task);
      grant_resources();
    }
    dispatch_tasks();
  }
}

void SimulatedMachine::start_task(std::size_t task) {
  // Linux runs a thread that wakes before those that have had a time slice, so it catches up with them.
  run_queue_.push_front({now_, task, demands_[task].cpu});
  dispatch_tasks();
}

void SimulatedMachine::dispatch_tasks() {
  for (; !run_queue_.empty(); run_queue_.pop_front()) {
    if (time_slice_ != infinite_time && static_cast<double>(cpu_events_.size()) >= cpus_) return;
    const auto& next = run_queue_.front();
    const double run_time = std::min(next.remaining_cpu, time_slice_);
    cpu_events_.push({virtual_time_ + run_time, next.task, next.remaining_cpu - run_time});
  }
}

void SimulatedMachine::finish_cpu_phase(std::size_t task) {
  const bool held_lock = lock_holder_ == task;
  if (held_lock) lock_holder_.reset();
  (demands_[task].lock > 0 && !held_lock ? lock_queue_ : slot_queue_).push_back(task);
}

void SimulatedMachine::grant_resources() {
  if (!lock_holder_ && !lock_queue_.empty()) {
    lock_holder_ = lock_queue_.front();
    lock_queue_.pop_front();
    cpu_events_.push({virtual_time_ + demands_[*lock_holder_].lock, *lock_holder_});
  }
  if (free_slots_ > 0 && !slot_queue_.empty()) {
    --free_slots_;
    wait_events_.push({now_ + demands_[slot_queue_.front()].wait, slot_queue_.front()});
    slot_queue_.pop_front();
  }
}

}  // namespace pooltune::model
