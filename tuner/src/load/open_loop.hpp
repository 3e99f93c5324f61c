#pragma once

#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "domain/measurement.hpp"
#include "load/first_error.hpp"
#include "load/request_recorder.hpp"
#include "load/trial_options.hpp"
#include "system/host_monitor.hpp"

namespace pooltune::load {

/// Executes the requests of an open-loop trial. Only the generator thread calls `submit_request` and `wait_until`.
class RequestExecutor {
 public:
  RequestExecutor() = default;
  RequestExecutor(const RequestExecutor&) = delete;
  RequestExecutor& operator=(const RequestExecutor&) = delete;
  virtual ~RequestExecutor() = default;

  /// Returns true if a rejection policy blocked the caller.
  virtual bool submit_request(RequestRecorder::Request request) = 0;
  virtual void wait_until(Clock::time_point time) { std::this_thread::sleep_until(time); }
  /// Unblocks the generator. Any thread may call it.
  virtual void request_stop() = 0;
  /// Called after the generator has exited. Destroys every pending request.
  virtual ResourcePeak release_requests() = 0;
  /// Cumulative CPU time of the processes that do the work, unless this one does.
  virtual std::optional<Seconds> read_external_cpu_time() { return std::nullopt; }

  FirstError error;
};

/// A class of task, and its share of the arrivals.
struct ArrivalShare {
  std::string name;
  double share = 1;
};

/// The highest rate that can be requested. One generator thread sustains some hundreds of thousands per second.
inline constexpr double max_measured_rate = 5e6;

/// Long enough for 2,000 arrivals and 20 consecutive tasks, but at most 5 s for a low rate.
Seconds choose_open_loop_window(Load load, Seconds task_time);

/// Submits requests at their intended times, and measures latency from those times. Throws MeasurementError if a task
/// fails, DeadlineExceeded, and whatever `options.on_poll` throws.
MeasurementData run_open_loop(RequestExecutor& executor, const std::vector<ArrivalShare>& classes, Load load,
                              const TrialOptions& options, const system::HostMonitor& host);

}  // namespace pooltune::load
