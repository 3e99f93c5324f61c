#include "load/http_load.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <vector>

#include "load/open_loop.hpp"
#include "load/window_policy.hpp"
#include "model/latency.hpp"

namespace pooltune::load {
namespace {

using namespace std::chrono_literals;

/// Connections that each send their next request as the previous one completes.
class ClosedLoopHttpGenerator {
 public:
  ClosedLoopHttpGenerator(const HttpLoad& load, const TrialOptions& options)
      : options_(options),
        counters_(load.connection_count),
        send_times_(load.connection_count, Clock::now()),
        client_(load.request,
                [this](std::size_t slot, long, const std::string& error) { handle_response(slot, error); }) {
    for (std::size_t slot = 0; slot < load.connection_count; ++slot) {
      counters_[slot].start_counting(send_times_[slot]);
      client_.send_request(slot);
    }
  }

  /// Continues until throughput has not grown for two consecutive periods, as when a JIT compiler is done.
  void warm_up_server(Seconds timeout) {
    const auto start = Clock::now();
    double max_rate = 0;
    for (int steady_count = 0; steady_count < 2 && Clock::now() - start < std::min<Seconds>(30s, timeout);) {
      const auto period_start = Clock::now();
      success_count_ = error_count_ = 0;
      while (Clock::now() - period_start < 200ms || success_count_ + error_count_ < counters_.size()) {
        poll_client();
        if (Clock::now() >= options_.deadline) throw DeadlineExceeded();
        if (Clock::now() - period_start > timeout)
          throw TrialFailed(
              {FailureKind::timeout, "timed out: requests had no response after " + format_time(timeout)});
      }
      if (success_count_ == 0) throw MeasurementError("every request failed: " + last_error_);
      last_period_ = Clock::now() - period_start;
      const double rate = static_cast<double>(success_count_) / last_period_.count();
      steady_count = rate > max_rate * (1.03 + 1 / static_cast<double>(success_count_)) ? 0 : steady_count + 1;
      max_rate = std::max(max_rate, rate);
    }
  }

  MeasurementData measure_window(system::Subprocess& server, const system::HostMonitor& host) {
    std::vector<const CompletionCounter*> counters(counters_.size());
    std::ranges::transform(counters_, counters.begin(), [](const CompletionCounter& counter) { return &counter; });
    WindowPolicy policy(options_, counters.size(), std::nullopt);
    const auto server_cpu_before = server.read_cpu_time();
    const auto before = host.take_sample();
    window_ = policy.plan_window(Clock::now(), last_period_, static_cast<double>(success_count_));
    success_count_ = error_count_ = 0;
    const auto throughput = policy.measure_window(counters, *window_, [this] { poll_client(); });
    const auto server_cpu = server.read_cpu_time() - server_cpu_before;
    const auto after = host.take_sample();
    const Seconds span = after.time - before.time;
    return {.throughput = throughput.mean,
            .precision = throughput.precision,
            .window = span,
            .latency = latencies_.summarize_latencies(),
            .counts = {.submitted = success_count_ + error_count_ + counters.size(),
                       .completed = success_count_,
                       .rejected = error_count_,
                       .unfinished = counters.size()},
            .cpu = {.tasks = server_cpu / span, .harness = (after.own_cpu - before.own_cpu) / span},
            .host = host.compute_activity(before, after, server_cpu)};
  }

 private:
  void poll_client() {
    for (const auto end = Clock::now() + 10ms; Clock::now() < end;) client_.poll_events(end - Clock::now());
    options_.on_poll();
  }

  void handle_response(std::size_t slot, const std::string& error) {
    const auto now = Clock::now();
    if (error.empty()) {
      ++success_count_;
      counters_[slot].record_completion(now, window_ ? &*window_ : nullptr);
      if (window_) latencies_.add(send_times_[slot], send_times_[slot], now);
    } else {
      ++error_count_;
      last_error_ = error;
    }
    send_times_[slot] = now;
    client_.send_request(slot);
  }

  const TrialOptions& options_;
  std::vector<CompletionCounter> counters_;
  std::vector<Clock::time_point> send_times_;
  workload::HttpClient client_;
  std::optional<Window> window_;
  Seconds last_period_{};
  std::uint64_t success_count_ = 0;
  std::uint64_t error_count_ = 0;
  std::string last_error_;
  model::LatencyHistograms latencies_;
};

/// Sends each request immediately, on a new connection if none is free.
class HttpExecutor final : public RequestExecutor {
 public:
  HttpExecutor(const workload::HttpRequest& request, system::Subprocess& server)
      : server_(server), client_(request, [this](std::size_t slot, long, const std::string& cause) {
          finish_request(slot, cause.empty());
        }) {}

  bool submit_request(RequestRecorder::Request request) override {
    constexpr std::size_t max_connection_count = 4000;
    const bool is_full = free_slots_.empty() && requests_.size() >= max_connection_count;
    while (is_full && free_slots_.empty() && !stopping_) client_.poll_events(10ms);
    if (free_slots_.empty()) {
      free_slots_.push_back(requests_.size());
      requests_.emplace_back();
    }
    const auto slot = free_slots_.back();
    free_slots_.pop_back();
    requests_[slot].emplace(std::move(request));
    client_.send_request(slot);
    client_.poll_events(0s);
    return is_full;
  }

  void wait_until(Clock::time_point time) override { client_.poll_events(time - Clock::now()); }
  void request_stop() override { stopping_ = true; }
  std::optional<Seconds> read_external_cpu_time() override { return server_.read_cpu_time(); }

  ResourcePeak release_requests() override {
    requests_.clear();
    return {};
  }

 private:
  void finish_request(std::size_t slot, bool succeeded) {
    succeeded ? requests_[slot]->mark_completed(Clock::now()) : requests_[slot]->mark_rejected();
    free_slots_.push_back(slot);
  }

  system::Subprocess& server_;
  std::deque<std::optional<RequestRecorder::Request>> requests_;
  std::vector<std::size_t> free_slots_;
  std::atomic<bool> stopping_ = false;
  workload::HttpClient client_;
};

}  // namespace

MeasurementData run_http_load(const HttpLoad& load, system::Subprocess& server, const TrialOptions& options,
                              const system::HostMonitor& host) {
  {
    ClosedLoopHttpGenerator generator(load, options);
    generator.warm_up_server(load.response_timeout);
    if (!load.open_loop) return generator.measure_window(server, host);
  }
  HttpExecutor executor(load.request, server);
  return run_open_loop(executor, {{"requests"}}, *load.open_loop, options, host);
}

}  // namespace pooltune::load
