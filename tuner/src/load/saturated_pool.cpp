#include "load/saturated_pool.hpp"

#include <fmt/format.h>
#include <pthread.h>
#include <algorithm>
#include <future>
#include <thread>
#include <utility>

#include "base/errors.hpp"

namespace pooltune::load {
namespace {

/// Reading a thread's times takes about 10 us, so only this many workers do, at most once in the interval.
constexpr std::size_t max_sampled_worker_count = 16;
constexpr std::chrono::milliseconds min_sample_interval{30};

}  // namespace

thread_local SaturatedPool::Worker* SaturatedPool::current_worker = nullptr;

SaturatedPool::SaturatedPool(pool::Options options, const workload::Workload& workload,
                             workload::SamplingMethod sampling)
    : queue_(options.queue) {
  options.on_error = [this](const std::exception_ptr& error) { error_.record_exception(error); };
  options.threads.on_start = [this, &workload, sampling](std::size_t) { initialize_worker(workload, sampling); };
  options.threads.on_exit = [](std::size_t) {
    if (current_worker != nullptr) current_worker->task = nullptr;
  };
  // From the hook rather than the task, because a synchronous queue accepts a task only once a worker is free.
  options.hooks.after_task = [this](const std::exception_ptr&) {
    if (current_worker != nullptr && current_worker->resubmit_time) resubmit_or_park(*current_worker);
  };
  options.keep_alive = std::chrono::hours(24);
  pool_.emplace(std::move(options));
}

SaturatedPool::~SaturatedPool() {
  stop_.request_stop();
  for (auto* worker : started_workers_) {
    worker->is_active = true;
    worker->is_active.notify_one();
  }
  pool_->shutdown_now();
  pool_->await_termination();
}

void SaturatedPool::initialize_worker(const workload::Workload& workload, workload::SamplingMethod sampling) {
  auto task = workload.make_task({stop_.get_token(), sampling});
  const std::lock_guard lock(mutex_);
  current_worker = &workers_.emplace_back();
  current_worker->task = std::move(task);
  current_worker->counter.start_counting(Clock::now());
  pthread_getcpuclockid(pthread_self(), &current_worker->cpu_clock);
}

void SaturatedPool::start_workers() {
  // Blocked tasks fill the workers and then the queue. A queue of over a million counts as never full.
  const auto max = pool_->max_size();
  const auto task_count = max + (queue_.capacity <= 1'000'000 && pool_->core_size() < max ? queue_.capacity : 0);
  std::promise<void> release;
  const auto released = release.get_future().share();
  for (std::size_t count = 0;
       count < task_count && !error_.has_error() && pool_->try_execute([released] { released.wait(); });)
    ++count;
  release.set_value();
}

void SaturatedPool::add_workers(std::size_t count) {
  pool_->set_max_size(count);
  pool_->set_core_size(count);
  pool_->prestart();
  error_.throw_if_set();
  if (get_thread_count() < count)
    throw MeasurementError(fmt::format("cannot create more than {} threads", get_thread_count()));
}

bool SaturatedPool::is_ready() const {
  const auto stats = pool_->stats();
  const std::lock_guard lock(mutex_);
  return workers_.size() == stats.threads && (!started_workers_.empty() || (stats.queued == 0 && stats.active == 0));
}

void SaturatedPool::set_active_count(std::size_t count) {
  const auto started_count = started_workers_.size();
  for (auto index = started_count; index < count; ++index) started_workers_.push_back(&workers_[index]);
  counters_.clear();
  for (std::size_t index = 0; index < started_workers_.size(); ++index) {
    auto& worker = *started_workers_[index];
    if (worker.is_active.exchange(index < count) != (index < count)) worker.is_active.notify_one();
    if (index < count) counters_.push_back(&worker.counter);
  }
  for (auto index = started_count; index < count; ++index) submit_task(Clock::now());
}

std::size_t SaturatedPool::count_surplus_workers() const {
  return std::count_if(started_workers_.begin() + std::ssize(counters_), started_workers_.end(),
                       [](const Worker* worker) { return !worker->is_parked; });
}

void SaturatedPool::submit_task(Clock::time_point now) {
  // There are only as many tasks as workers, so a full queue is about to be drained.
  while (!pool_->try_execute([this, now] { run_task(now); }) && !stop_.stop_requested()) std::this_thread::yield();
}

void SaturatedPool::resubmit_or_park(Worker& worker) {
  auto now = *std::exchange(worker.resubmit_time, std::nullopt);
  if (!worker.is_active.load(std::memory_order_relaxed)) {
    worker.is_parked = true;
    worker.is_active.wait(false);
    worker.is_parked = false;
    const std::lock_guard lock(worker.mutex);
    worker.counter.start_counting(now = Clock::now());
  }
  submit_task(now);
}

void SaturatedPool::run_task(Clock::time_point submitted) {
  Worker& worker = *current_worker;
  const auto started = Clock::now();
  worker.task();
  const auto ended = Clock::now();
  if (stop_.stop_requested()) return;  // it may have been cancelled
  worker.resubmit_time = ended;
  const std::lock_guard lock(worker.mutex);
  const bool crossed_boundary = worker.counter.record_completion(ended, worker.state ? &worker.state->window : nullptr);
  if (!worker.state || worker.counter.get_boundary_count() == 0) return;
  auto& state = *worker.state;
  state.latencies.add(submitted, started, ended);
  // Samples are taken between tasks, so that S and W cover whole tasks, and no run-queue wait is still unrecorded.
  if (!crossed_boundary || !state.takes_samples) return;
  const bool has_interval = state.first_sample && state.last_sample.task_count > state.first_sample->task_count;
  if (has_interval && ended - state.last_sample.time < min_sample_interval) return;
  state.last_sample = {system::read_thread_times(), Clock::now(), worker.counter.get_count()};
  if (!state.first_sample) state.first_sample = state.last_sample;
}

void SaturatedPool::open_window(const Window& window) {
  for (std::size_t index = 0; index < counters_.size(); ++index) {
    auto& worker = *started_workers_[index];
    const std::lock_guard lock(worker.mutex);
    worker.counter.reset_boundaries();
    worker.state.emplace(WindowState{window, index < max_sampled_worker_count});
  }
}

WindowResults SaturatedPool::close_window() {
  model::LatencyHistograms latencies;
  double task_count = 0;
  double switch_count = 0;
  Seconds wall{};
  Seconds cpu{};
  Seconds run_queue{};
  bool has_run_queue = true;
  for (auto* worker : std::span(started_workers_).first(counters_.size())) {
    const auto state = (std::lock_guard(worker->mutex), std::exchange(worker->state, std::nullopt));
    latencies.merge(state->latencies);
    if (!state->first_sample) continue;
    const auto& first = *state->first_sample;
    const auto& last = state->last_sample;
    task_count += static_cast<double>(last.task_count - first.task_count);
    switch_count += last.times.context_switches - first.times.context_switches;
    wall += last.time - first.time;
    cpu += last.times.cpu - first.times.cpu;
    has_run_queue = has_run_queue && first.times.run_queue && last.times.run_queue;
    if (has_run_queue) run_queue += *last.times.run_queue - *first.times.run_queue;
  }
  const auto completed = latencies.total.get_count();
  WindowResults results{
      latencies.summarize_latencies(),
      {.submitted = completed + counters_.size(), .completed = completed, .unfinished = counters_.size()},
      {}};
  if (task_count == 0) return results;
  results.cost = {.service = cpu / task_count,
                  .wait = std::max(Seconds::zero(), (wall - cpu - run_queue) / task_count),
                  .run_queue = has_run_queue ? std::optional(run_queue / task_count) : std::nullopt,
                  .context_switches = switch_count / task_count};
  return results;
}

std::uint64_t SaturatedPool::count_completions() const {
  std::uint64_t count = 0;
  for (const auto* counter : counters_) count += counter->get_count();
  return count;
}

Seconds SaturatedPool::read_worker_cpu_time() const {
  Seconds total{};
  for (const auto* worker : std::span(started_workers_).first(counters_.size()))
    total += read_cpu_clock(worker->cpu_clock).value_or(Seconds());
  return total;
}

}  // namespace pooltune::load
