#include "load/closed_loop.hpp"

#include <algorithm>
#include <thread>

#include "load/window_policy.hpp"

namespace pooltune::load {
namespace {

using namespace std::chrono_literals;

/// The period of a CPU quota that is below the CPU count.
std::optional<Seconds> find_binding_quota_period(const Topology& topology) {
  const bool binds = topology.cpu_quota && *topology.cpu_quota < static_cast<double>(topology.cpus.size());
  return binds ? topology.cpu_quota_period : std::nullopt;
}

}  // namespace

ClosedLoopGenerator::ClosedLoopGenerator(const workload::Workload& workload, const pool::Options& pool_options,
                                         workload::SamplingMethod sampling, const system::HostMonitor& host)
    : host_(host),
      quota_period_(find_binding_quota_period(host.get_topology())),
      pool_(pool_options, workload, sampling) {}

void ClosedLoopGenerator::apply_size(const TrialOptions& options, std::optional<std::size_t> size) {
  if (pool_.get_thread_count() == 0) {
    pool_.start_workers();
  } else if (size > pool_.get_thread_count()) {
    pool_.set_active_count(pool_.get_thread_count());
    pool_.add_workers(*size);
  }
  wait_until(options, [&] { return pool_.is_ready(); });
  pool_.set_active_count(std::min(size.value_or(pool_.get_thread_count()), pool_.get_thread_count()));
}

MeasurementData ClosedLoopGenerator::run_trial(const TrialOptions& options, std::optional<std::size_t> size) {
  apply_size(options, size);
  const auto thread_count = pool_.get_counters().size();
  // The surplus workers' last tasks still compete with the others. A few slow ones among them change nothing.
  const auto resize_count = pool_.count_completions();
  wait_until(options, [&] {
    return 30 * pool_.count_surplus_workers() <= thread_count ||
           pool_.count_completions() >= resize_count + 20 * thread_count;
  });

  WindowPolicy policy(options, thread_count, quota_period_);
  const auto warm_up_start = Clock::now();
  const auto count_completions = [&, initial = pool_.count_completions()] {
    return static_cast<double>(pool_.count_completions() - initial);
  };
  wait_until(options, [&] { return policy.is_warm(Clock::now() - warm_up_start, count_completions()); });

  // Directly after a sleep, when this thread is unlikely to be preempted before it publishes the window.
  const auto now = Clock::now();
  const auto window = policy.plan_window(now + 100us + 500ns * thread_count, now - warm_up_start, count_completions());
  pool_.open_window(window);
  const auto before = sample_clocks();
  const auto throughput = policy.measure_window(pool_.get_counters(), window, [&] { sleep_and_poll(options, 5ms); });
  const auto after = sample_clocks();
  auto [latency, counts, cost] = pool_.close_window();
  return {.throughput = throughput.mean,
          .precision = throughput.precision,
          .window = Clock::now() - window.start,
          .latency = std::move(latency),
          .counts = counts,
          .task = cost,
          .cpu = compute_cpu_usage(before, after, throughput.mean, cost),
          .host = host_.compute_activity(before.host, after.host),
          .peak = {static_cast<int>(pool_.get_thread_count()), system::read_resident_bytes()}};
}

void ClosedLoopGenerator::pause_workers(const TrialOptions& options) {
  pool_.set_active_count(0);
  wait_until(options, [&] { return pool_.count_surplus_workers() == 0; });
}

/// Among many busy threads this one may be preempted between the reads, and then retries.
ClosedLoopGenerator::ClockSample ClosedLoopGenerator::sample_clocks() const {
  const Seconds expected_duration = 200us + 3us * pool_.get_counters().size();
  for (int attempt = 1;; ++attempt) {
    ClockSample sample{host_.take_sample(), pool_.read_worker_cpu_time()};
    sample.read_duration = Clock::now() - sample.host.time;
    if (sample.read_duration < expected_duration || attempt == 3) return sample;
  }
}

/// The clocks are exact for busy CPUs. Where work comes in bursts, as under a quota, whole tasks are the better basis.
CpuUsage ClosedLoopGenerator::compute_cpu_usage(const ClockSample& before, const ClockSample& after, double throughput,
                                                const TaskCost& cost) const {
  const Seconds span = after.host.time - before.host.time;
  const bool clocks_aligned = std::chrono::abs(after.read_duration - before.read_duration) < 0.005 * span;
  const double by_clocks = (after.worker_cpu - before.worker_cpu) / span;
  const double by_tasks = cost.service ? throughput * cost.service->count() : by_clocks;
  const double process = (after.host.own_cpu - before.host.own_cpu) / span;
  const double harness = std::max(0.0, process - (clocks_aligned ? by_clocks : by_tasks));
  if (quota_period_ || by_clocks <= 0.7) return {.tasks = by_tasks, .harness = harness};
  return {.tasks = process - harness, .harness = harness};
}

void ClosedLoopGenerator::sleep_and_poll(const TrialOptions& options, Seconds interval) const {
  std::this_thread::sleep_for(interval);
  options.on_poll();
  pool_.throw_if_failed();
}

void ClosedLoopGenerator::wait_until(const TrialOptions& options, const std::function<bool()>& is_done) const {
  for (sleep_and_poll(options, 0s); !is_done(); sleep_and_poll(options, 2ms)) {
    if (Clock::now() >= options.deadline) throw DeadlineExceeded();
  }
}

}  // namespace pooltune::load
