#include "load/open_loop.hpp"

#include <sys/prctl.h>
#include <algorithm>
#include <atomic>
#include <cmath>
#include <span>

#include "model/arrivals.hpp"
#include "stats/estimate.hpp"
#include "stats/random.hpp"

namespace pooltune::load {
namespace {

using namespace std::chrono_literals;

/// Arrivals beyond this backlog are not submitted, and count as unfinished. It bounds the memory of a queue.
constexpr std::uint64_t max_backlog = 1'000'000;

/// `backlog` is sampled evenly over the window. A stable queue keeps returning to a low level, so the test is on the
/// minimum of the last quarter.
bool has_backlog_grown(std::span<const double> backlog, double arrival_count) {
  const auto quarter = backlog.size() / 4;
  if (quarter == 0) return false;
  const double early = stats::estimate_mean(backlog.first(quarter)).mean;
  const double late = std::ranges::min(backlog.last(quarter));
  return late > early + std::max({0.01 * arrival_count, 0.5 * std::sqrt(arrival_count), 3.0});
}

std::vector<std::string> list_class_names(const std::vector<ArrivalShare>& classes) {
  std::vector<std::string> names(classes.size());
  std::ranges::transform(classes, names.begin(), &ArrivalShare::name);
  return names;
}

class OpenLoopGenerator {
 public:
  OpenLoopGenerator(RequestExecutor& executor, const std::vector<ArrivalShare>& classes, Load load,
                    const TrialOptions& options)
      : executor_(executor),
        classes_(classes),
        options_(options),
        window_(options.duration.value_or(choose_open_loop_window(load, options.task_time))),
        warm_up_(std::min(std::max<Seconds>(100ms, 4 * options.task_time), window_)),
        start_(Clock::now() + to_ticks(warm_up_)),
        arrivals_(load, warm_up_, options.seed),
        monitored_arrivals_(arrivals_),
        recorder_(list_class_names(classes), start_, window_) {
    if (start_ + to_ticks(window_) > options.deadline) throw DeadlineExceeded();
  }

  MeasurementData run_trial(const system::HostMonitor& host) {
    std::thread generator([this] { generate_requests(); });
    WindowUsage usage;
    std::exception_ptr error;
    try {
      usage = monitor_window(host);
    } catch (...) {
      error = std::current_exception();
    }
    recorder_.stop_recording();
    stopping_ = true;
    executor_.request_stop();
    generator.join();
    const auto peak = executor_.release_requests();
    if (error) std::rethrow_exception(error);

    const auto counts = recorder_.get_counts();
    const auto latency = recorder_.summarize_latencies();
    const auto shed_count = static_cast<double>(counts.rejected + counts.discarded);
    if (!latency.total && shed_count == 0)
      throw MeasurementError("no task arrived in " + format_time(window_) + "; allow a longer --duration");
    OpenLoopStatus status{usage.backlog_grew ||
                          shed_count > model::max_shed_fraction * static_cast<double>(counts.submitted)};
    if (lag_.get_count() > 0 && latency.total) {
      status.generator_lag = lag_.compute_quantile(0.99);
      status.generator_lagged = *status.generator_lag > std::max<Seconds>(1ms, latency.total->p99 / 4);
    }
    return {.throughput = recorder_.compute_throughput(),
            .window = window_,
            .latency = latency,
            .counts = counts,
            .classes = recorder_.summarize_classes(),
            .open_loop = status,
            .cpu = usage.cpu,
            .host = usage.host,
            .peak = peak};
  }

 private:
  struct WindowUsage {
    CpuUsage cpu;
    HostActivity host;
    bool backlog_grew = false;
  };

  std::size_t draw_class_index(stats::Random& random) const {
    std::size_t index = 0;
    for (double draw = random.draw_uniform(); index + 1 < classes_.size() && draw >= classes_[index].share;)
      draw -= classes_[index++].share;
    return index;
  }

  /// Arrivals continue after the window, so that its last tasks see the same load as the others.
  void generate_requests() {
    prctl(PR_SET_TIMERSLACK, 1);
    stats::Random random(~options_.seed);
    bool was_blocked = false;
    auto arrival = start_ + to_ticks(arrivals_.generate_arrival());
    try {
      for (std::uint64_t submitted_count = 0; !stopping_;) {
        const auto now = Clock::now();
        if (now < arrival || submitted_count > outcome_count_.load() + max_backlog) {
          was_blocked = now >= arrival;
          executor_.wait_until(was_blocked ? now + 1ms : std::min(arrival, now + 20ms));
          continue;
        }
        if (!was_blocked && recorder_.is_in_window(arrival)) lag_.add(now - arrival);
        const auto intended = std::exchange(arrival, start_ + to_ticks(arrivals_.generate_arrival()));
        was_blocked = executor_.submit_request({recorder_, draw_class_index(random), intended}) || was_blocked;
        ++submitted_count;
      }
    } catch (...) {
      if (!stopping_) executor_.error.record_exception(std::current_exception());
    }
    for (; arrival < std::min(start_ + to_ticks(window_), Clock::now());
         arrival = start_ + to_ticks(arrivals_.generate_arrival())) {
      const RequestRecorder::Request unsubmitted(recorder_, draw_class_index(random), arrival);
    }
  }

  /// Sleeps for one interval, and counts the arrivals that were due by then, whether or not they were submitted.
  void sleep_and_poll(Clock::time_point limit) {
    std::this_thread::sleep_until(std::min(limit, Clock::now() + to_ticks(std::min<Seconds>(10ms, window_ / 40))));
    options_.on_poll();
    executor_.error.throw_if_set();
    outcome_count_ = recorder_.count_outcomes();
    for (const auto now = Clock::now(); start_ + to_ticks(next_arrival_) <= now;
         next_arrival_ = monitored_arrivals_.generate_arrival()) {
      ++arrival_count_;
      if (recorder_.is_in_window(start_ + to_ticks(next_arrival_))) ++window_arrival_count_;
    }
  }

  WindowUsage monitor_window(const system::HostMonitor& host) {
    while (Clock::now() < start_) sleep_and_poll(start_);
    const auto external_cpu_before = executor_.read_external_cpu_time();
    const auto before = host.take_sample();
    const auto end = start_ + to_ticks(window_);
    std::vector<double> backlog;
    while (Clock::now() < end) {
      sleep_and_poll(end);
      backlog.push_back(static_cast<double>(arrival_count_) - static_cast<double>(outcome_count_.load()));
    }
    const Seconds external_cpu = external_cpu_before ? *executor_.read_external_cpu_time() - *external_cpu_before : 0s;
    const auto after = host.take_sample();
    sleep_and_poll(end);
    const bool backlog_grew = has_backlog_grown(backlog, static_cast<double>(window_arrival_count_));

    const auto drain_timeout =
        backlog_grew ? 2 * options_.task_time : std::max<Seconds>({1s, window_ / 2, 30 * options_.task_time});
    const auto drain_deadline =
        std::min(Clock::now() + to_ticks(drain_timeout), std::max(options_.deadline, end + 100ms));
    while (recorder_.get_counts().submitted < window_arrival_count_ && Clock::now() < drain_deadline)
      sleep_and_poll(drain_deadline);

    const Seconds span = after.time - before.time;
    const double own_cpus = (after.own_cpu - before.own_cpu) / span;
    return {external_cpu_before ? CpuUsage{.tasks = external_cpu / span, .harness = own_cpus} : CpuUsage{own_cpus},
            host.compute_activity(before, after, external_cpu), backlog_grew};
  }

  RequestExecutor& executor_;
  const std::vector<ArrivalShare>& classes_;
  const TrialOptions& options_;
  const Seconds window_;
  const Seconds warm_up_;
  const Clock::time_point start_;
  model::ArrivalTimes arrivals_;
  model::ArrivalTimes monitored_arrivals_;  ///< the same sequence, for the monitoring thread
  RequestRecorder recorder_;
  Seconds next_arrival_ = monitored_arrivals_.generate_arrival();
  std::uint64_t arrival_count_ = 0;
  std::uint64_t window_arrival_count_ = 0;
  std::atomic<std::uint64_t> outcome_count_ = 0;
  std::atomic<bool> stopping_ = false;
  stats::Histogram lag_;
};

}  // namespace

Seconds choose_open_loop_window(Load load, Seconds task_time) {
  const bool is_bursty = load.arrivals == Arrivals::bursty;
  const Seconds window =
      std::max(std::clamp<Seconds>(Seconds(2000 / load.rate), is_bursty ? 2s : 1s, 5s), 20 * task_time);
  return is_bursty ? Seconds(std::ceil(window.count())) : window;
}

MeasurementData run_open_loop(RequestExecutor& executor, const std::vector<ArrivalShare>& classes, Load load,
                              const TrialOptions& options, const system::HostMonitor& host) {
  return OpenLoopGenerator(executor, classes, load, options).run_trial(host);
}

}  // namespace pooltune::load
