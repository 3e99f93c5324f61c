#include "load/pool_scenario.hpp"

#include <atomic>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <stop_token>
#include <thread>

#include "base/signals.hpp"
#include "load/open_loop.hpp"
#include "pool/thread_pool.hpp"

namespace pooltune::load {
namespace {

using namespace std::chrono_literals;

/// Runs requests on threads of this process.
class InProcessExecutor : public RequestExecutor {
 public:
  explicit InProcessExecutor(const PoolScenario& scenario) : scenario_(scenario) {}

 protected:
  /// Every calling thread exits with the trial, which destroys its task functions.
  const workload::TaskFunction& get_thread_task(std::size_t stream_index) {
    static thread_local std::map<std::size_t, workload::TaskFunction> tasks;
    auto& task = tasks[stream_index];
    if (!task)
      task = scenario_.streams[stream_index].workload.make_task(
          {stop_.get_token(), workload::SamplingMethod::independent});
    return task;
  }

  void execute_request(RequestRecorder::Request& request) noexcept {
    try {
      const auto started = Clock::now();
      get_thread_task(request.get_class_index())();
      request.mark_completed(started);
    } catch (...) {
      error.record_exception(std::current_exception());
    }
  }

  const PoolScenario& scenario_;
  std::stop_source stop_;
};

class PoolExecutor final : public InProcessExecutor {
 public:
  explicit PoolExecutor(const PoolScenario& scenario) : InProcessExecutor(scenario) {
    std::size_t prestarted_count = 0;
    for (auto options : scenario.pools) {
      options.on_error = [this](const std::exception_ptr& exception) { error.record_exception(exception); };
      options.threads.on_start = [this, index = pools_.size()](std::size_t) { initialize_worker(index); };
      options.prestart = true;
      prestarted_count += pools_.emplace_back(std::move(options)).stats().threads;
    }
    for (; ready_count_ < prestarted_count && !error.has_error(); std::this_thread::sleep_for(1ms))
      throw_if_interrupted();
  }

  bool submit_request(RequestRecorder::Request request) override {
    const auto& stream = scenario_.streams[request.get_class_index()];
    const auto policy = scenario_.pools[stream.pool_index].rejection;
    auto& workers = pools_[stream.pool_index];
    pool::Task task(RequestTask{this, std::move(request)});
    if (workers.try_execute(std::move(task), {stream.priority})) return false;
    // NOLINTBEGIN(bugprone-use-after-move): try_execute does not move from a task that it rejects
    if (policy == pool::Rejection::abort) {
      task.abandon();  // counted without the cost of an exception
      return false;
    }
    workers.execute(std::move(task), {stream.priority});
    // NOLINTEND(bugprone-use-after-move)
    return policy == pool::Rejection::caller_runs || policy == pool::Rejection::block;
  }

  void request_stop() override {
    stop_.request_stop();
    for (auto& workers : pools_) workers.shutdown_now();
  }

  ResourcePeak release_requests() override {
    ResourcePeak peak{0, system::read_resident_bytes()};
    for (auto& workers : pools_) {
      workers.await_termination();
      *peak.threads += static_cast<int>(workers.stats().largest);
    }
    return peak;
  }

 private:
  struct RequestTask {
    void operator()() { executor->execute_request(request); }
    void abandon_future() { request.mark_rejected(); }

    PoolExecutor* executor;
    RequestRecorder::Request request;
  };

  void initialize_worker(std::size_t pool_index) {
    for (std::size_t index = 0; index < scenario_.streams.size(); ++index) {
      if (scenario_.streams[index].pool_index == pool_index) get_thread_task(index);
    }
    ++ready_count_;
  }

  std::atomic<std::size_t> ready_count_ = 0;
  std::deque<pool::ThreadPool> pools_;
};

class ThreadPerTaskExecutor final : public InProcessExecutor {
 public:
  using InProcessExecutor::InProcessExecutor;

  bool submit_request(RequestRecorder::Request request) override {
    constexpr std::size_t max_thread_count = 4096;
    if (threads_.size() > 2 * running_count_ + 16)
      threads_.remove_if([](const TaskThread& thread) { return thread.done.load(); });
    if (running_count_ >= max_thread_count) {
      request.mark_rejected();
      return false;
    }
    peak_thread_count_ = std::max<std::size_t>(peak_thread_count_, ++running_count_);
    auto& thread = threads_.emplace_back();
    thread.thread = std::jthread([this, &thread, request = std::move(request)]() mutable {
      execute_request(request);
      --running_count_;
      thread.done = true;
    });
    return false;
  }

  void request_stop() override { stop_.request_stop(); }

  ResourcePeak release_requests() override {
    const ResourcePeak peak{static_cast<int>(peak_thread_count_), system::read_resident_bytes()};
    threads_.clear();
    return peak;
  }

 private:
  struct TaskThread {
    std::atomic<bool> done = false;
    std::jthread thread;
  };

  std::atomic<std::size_t> running_count_ = 0;
  std::size_t peak_thread_count_ = 0;
  std::list<TaskThread> threads_;
};

}  // namespace

MeasurementData run_pool_scenario(const PoolScenario& scenario, Load load, const TrialOptions& options,
                                  const system::HostMonitor& host) {
  std::vector<ArrivalShare> classes;
  classes.reserve(scenario.streams.size());
  for (const auto& stream : scenario.streams) classes.push_back({stream.workload.name, stream.share});
  const auto executor = scenario.pools.empty()
                            ? std::unique_ptr<RequestExecutor>(std::make_unique<ThreadPerTaskExecutor>(scenario))
                            : std::make_unique<PoolExecutor>(scenario);
  return run_open_loop(*executor, classes, load, options, host);
}

}  // namespace pooltune::load
