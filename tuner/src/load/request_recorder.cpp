#include "load/request_recorder.hpp"

namespace pooltune::load {

RequestRecorder::RequestRecorder(const std::vector<std::string>& class_names, Clock::time_point start, Seconds window)
    : start_(start), end_(start + to_ticks(window)), classes_(class_names.size()) {
  for (std::size_t index = 0; index < class_names.size(); ++index) classes_[index].counts.name = class_names[index];
}

void RequestRecorder::record_outcome(const Request& request, RequestOutcome outcome, Clock::time_point started) {
  const auto now = Clock::now();
  const std::lock_guard lock(mutex_);
  ++outcome_count_;
  if (outcome == RequestOutcome::completed && is_in_window(now)) ++window_completion_count_;
  if (!is_in_window(request.arrival_)) return;
  auto& task_class = classes_[request.class_index_];
  ++counts_.submitted;
  ++task_class.counts.submitted;
  if (stop_time_) {
    ++counts_.unfinished;
    latencies_.total.add(*stop_time_ - request.arrival_);
    task_class.latency.add(*stop_time_ - request.arrival_);
  } else if (outcome == RequestOutcome::completed) {
    ++counts_.completed;
    ++task_class.counts.completed;
    latencies_.add(request.arrival_, started, now);
    task_class.latency.add(now - request.arrival_);
  } else {
    ++(outcome == RequestOutcome::rejected ? counts_.rejected : counts_.discarded);
    ++task_class.counts.rejected;
  }
}

std::uint64_t RequestRecorder::count_outcomes() const {
  const std::lock_guard lock(mutex_);
  return outcome_count_;
}

TaskCounts RequestRecorder::get_counts() const {
  const std::lock_guard lock(mutex_);
  return counts_;
}

void RequestRecorder::stop_recording() {
  const std::lock_guard lock(mutex_);
  stop_time_ = Clock::now();
}

double RequestRecorder::compute_throughput() const {
  const std::lock_guard lock(mutex_);
  return static_cast<double>(window_completion_count_) / Seconds(end_ - start_).count();
}

LatencyBreakdown RequestRecorder::summarize_latencies() const {
  const std::lock_guard lock(mutex_);
  return latencies_.summarize_latencies();
}

std::vector<TaskClass> RequestRecorder::summarize_classes() const {
  const std::lock_guard lock(mutex_);
  std::vector<TaskClass> summaries;
  if (classes_.size() < 2) return summaries;
  for (const auto& task_class : classes_)
    summaries.emplace_back(task_class.counts).latency = model::summarize_latency(task_class.latency);
  return summaries;
}

}  // namespace pooltune::load
