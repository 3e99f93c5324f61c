#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "domain/measurement.hpp"
#include "model/latency.hpp"

namespace pooltune::load {

/// The outcomes of an open-loop trial. Each request that arrives inside the window ends in exactly one count.
class RequestRecorder {
  enum class RequestOutcome { completed, rejected, discarded };

 public:
  /// One task, from its intended arrival. If it is destroyed before it completes, it was discarded or is unfinished.
  class Request {
   public:
    Request(RequestRecorder& recorder, std::size_t class_index, Clock::time_point arrival)
        : recorder_(&recorder), class_index_(class_index), arrival_(arrival) {}
    Request(Request&& other) noexcept
        : recorder_(std::exchange(other.recorder_, nullptr)),
          class_index_(other.class_index_),
          arrival_(other.arrival_) {}
    Request& operator=(Request&&) = delete;
    ~Request() { report_outcome(RequestOutcome::discarded, {}); }

    std::size_t get_class_index() const noexcept { return class_index_; }
    void mark_completed(Clock::time_point started) { report_outcome(RequestOutcome::completed, started); }
    void mark_rejected() { report_outcome(RequestOutcome::rejected, {}); }

   private:
    friend class RequestRecorder;

    void report_outcome(RequestOutcome outcome, Clock::time_point started) {
      if (recorder_ != nullptr) std::exchange(recorder_, nullptr)->record_outcome(*this, outcome, started);
    }

    RequestRecorder* recorder_;
    std::size_t class_index_;
    Clock::time_point arrival_;
  };

  RequestRecorder(const std::vector<std::string>& class_names, Clock::time_point start, Seconds window);

  bool is_in_window(Clock::time_point time) const noexcept { return time >= start_ && time < end_; }

  /// The requests that have any outcome, inside the window or not.
  std::uint64_t count_outcomes() const;
  /// Of the requests that arrived inside the window and have an outcome.
  TaskCounts get_counts() const;

  /// Requests that end after this call count as unfinished, with their latency up to it.
  void stop_recording();

  /// Completions inside the window, per second.
  double compute_throughput() const;
  LatencyBreakdown summarize_latencies() const;
  /// Empty if there is only one class.
  std::vector<TaskClass> summarize_classes() const;

 private:
  struct ClassRecord {
    TaskClass counts;
    stats::Histogram latency;
  };

  void record_outcome(const Request& request, RequestOutcome outcome, Clock::time_point started);

  const Clock::time_point start_;
  const Clock::time_point end_;
  mutable std::mutex mutex_;
  std::optional<Clock::time_point> stop_time_;
  std::vector<ClassRecord> classes_;
  model::LatencyHistograms latencies_;
  TaskCounts counts_;
  std::uint64_t outcome_count_ = 0;
  std::uint64_t window_completion_count_ = 0;
};

}  // namespace pooltune::load
