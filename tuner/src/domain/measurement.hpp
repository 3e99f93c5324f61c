#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/enum_names.hpp"
#include "base/units.hpp"
#include "domain/configuration.hpp"
#include "domain/latency.hpp"
#include "domain/range.hpp"

namespace pooltune {

enum class FailureKind { error, timeout, out_of_memory };

constexpr auto get_enum_names(FailureKind) {
  using enum FailureKind;
  return std::to_array<EnumName<FailureKind>>(
      {{error, "error"}, {timeout, "timeout"}, {out_of_memory, "out-of-memory"}});
}

/// Why a trial has no result.
struct Failure {
  FailureKind kind = FailureKind::error;
  std::string message{};
  std::optional<std::string> output{};  ///< the last lines that the program printed
  bool retried = false;                 ///< another attempt followed, so this one is no evidence about the size
};

/// What ended the measurement window: a narrow enough interval, or the time limit.
enum class WindowEnd { precision, time };

constexpr auto get_enum_names(WindowEnd) {
  using enum WindowEnd;
  return std::to_array<EnumName<WindowEnd>>({{precision, "precision"}, {time, "time"}});
}

struct ThroughputPrecision {
  std::optional<Range<double>> interval{};  ///< 95%
  std::optional<double> standard_error{};
  WindowEnd ended_by = WindowEnd::time;
};

struct LatencyBreakdown {
  std::optional<Latency> total{};  ///< from submission, or the intended arrival, to completion
  std::optional<Latency> queue{};
  std::optional<Latency> run{};
  std::vector<std::string> undersampled_percentiles{};
};

/// submitted = completed + rejected + discarded + unfinished
struct TaskCounts {
  std::uint64_t submitted = 0;
  std::uint64_t completed = 0;
  std::uint64_t rejected = 0;
  std::uint64_t discarded = 0;
  std::uint64_t unfinished = 0;
};

/// One kind of task in a trial that mixes several.
struct TaskClass {
  std::string name;
  std::uint64_t submitted = 0;
  std::uint64_t completed = 0;
  std::uint64_t rejected = 0;  ///< or discarded
  std::optional<Latency> latency{};
};

struct OpenLoopStatus {
  bool overloaded = false;                   ///< the backlog grew, or over 1% of the tasks were rejected or discarded
  std::optional<double> wait_probability{};  ///< that a predicted arrival finds no free thread
  std::optional<Seconds> generator_lag{};    ///< p99, while no rejection policy blocked the generator
  bool generator_lagged = false;
};

/// Means for one task.
struct TaskCost {
  std::optional<Seconds> service{};    ///< S: CPU time
  std::optional<Seconds> wait{};       ///< W: blocked time. It includes `run_queue` where that is unknown
  std::optional<Seconds> run_queue{};  ///< runnable without a CPU
  std::optional<double> context_switches{};
};

/// In CPUs, averaged over the window.
struct CpuUsage {
  double get_total() const { return tasks.value_or(0) + harness.value_or(0); }

  std::optional<double> tasks{};
  std::optional<double> server{};  ///< the part of `tasks` in a server process that they call
  std::optional<double> harness{};
};

/// What else happened on the machine during the window.
struct HostActivity {
  std::optional<double> other_cpus{};
  std::optional<double> steal_cpus{};
  std::optional<double> throttled_fraction{};  ///< of the quota's periods
  bool disturbed = false;  ///< other processes or the hypervisor took CPU time that the trial needed
  std::optional<std::string> interfering_process{};  ///< the name and pid of the busiest of them
};

struct ResourcePeak {
  std::optional<int> threads{};  ///< of pools in this process
  std::optional<std::uint64_t> memory_bytes{};
  std::optional<int> program_threads{};  ///< of all the processes of an external program
};

/// The values of a Measurement. What was not measured is absent.
struct MeasurementData {
  std::string workload{};
  Configuration configuration{};
  std::optional<int> round{};  ///< of a search: trials of one round ran close in time, in random order
  int run_count = 1;           ///< above 1 in a summary of repeated trials
  bool predicted = false;      ///< by a model: nothing ran
  std::optional<Failure> failure{};
  std::optional<double> score{};  ///< a program's metric, or its wall time in seconds
  std::optional<double> throughput{};
  ThroughputPrecision precision{};
  Seconds window{};
  LatencyBreakdown latency{};
  TaskCounts counts{};
  std::vector<TaskClass> classes{};
  OpenLoopStatus open_loop{};
  TaskCost task{};
  CpuUsage cpu{};
  HostActivity host{};
  ResourcePeak peak{};
};

/// The immutable result of one trial, or a summary of several. Copies share their data.
class Measurement {
 public:
  explicit Measurement(MeasurementData data) : data_(std::make_shared<const MeasurementData>(std::move(data))) {}

  const MeasurementData& operator*() const noexcept { return *data_; }
  const MeasurementData* operator->() const noexcept { return data_.get(); }

 private:
  std::shared_ptr<const MeasurementData> data_;
};

}  // namespace pooltune
