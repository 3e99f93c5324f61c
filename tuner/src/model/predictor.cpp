#include "model/predictor.hpp"

#include <algorithm>
#include <optional>

#include "base/units.hpp"
#include "domain/latency.hpp"
#include "domain/measurement.hpp"
#include "domain/prediction.hpp"
#include "domain/task_shape.hpp"
#include "model/arrivals.hpp"
#include "model/configuration.hpp"
#include "model/queueing.hpp"
#include "model/task.hpp"

namespace pooltune::model {
namespace {

/// Beyond this many threads, simulating a saturated pool takes too long, and the variance is negligible.
constexpr int max_simulated_threads = 2000;
constexpr std::size_t max_closed_form_queue_capacity = 1'000'000;

int count_reachable_threads(const pool::Options& options) {
  const bool can_grow =
      options.queue.capacity != pool::Queue::no_bound || options.growth == pool::Growth::threads_first;
  return std::max(1, static_cast<int>(can_grow ? *options.max : options.core));
}

}  // namespace

/// One exponential phase makes up nearly all of a task, and nothing but the pool makes it wait.
bool Predictor::is_markovian(const pool::Options& options, double cpus, Load load) const {
  const auto threads = static_cast<double>(options.core);
  const bool is_single_phase =
      std::max(shape_.cpu, shape_.wait) >= 0.99 * shape_.get_total_time() && shape_.lock.count() == 0;
  const bool is_uncontended =
      threads <= cpus || (shape_.cpu < shape_.wait && load.rate * shape_.cpu.count() < 0.5 * cpus);
  const bool sheds_load = options.rejection == pool::Rejection::abort || options.rejection == pool::Rejection::discard;
  const auto capacity = options.queue.capacity;
  return shape_.distribution == Distribution::exponential && load.arrivals == Arrivals::poisson && is_single_phase &&
         is_uncontended && (!shape_.slots || *shape_.slots >= threads) && *options.max == options.core &&
         (capacity == pool::Queue::no_bound || (sheds_load && capacity <= max_closed_form_queue_capacity));
}

SimulationResult Predictor::predict_closed_loop(int threads, double cpus, std::size_t task_count) {
  const double scale = std::max(1.0, static_cast<double>(threads) / max_simulated_threads);
  auto result = simulator_.simulate_closed_loop(scale > 1 ? 1 : threads, scale > 1 ? 1 : cpus,
                                                std::max<std::size_t>(task_count / 2, 8 * max_simulated_threads));
  if (scale > 1 || (shape_.distribution == Distribution::exponential && shape_.lock.count() == 0)) {
    result.throughput = compute_closed_throughput(shape_, cpus, threads);
    const double latency_scale = Seconds(threads / result.throughput) / result.latency.total->mean;  // Little's law
    for (const auto& statistic : latency_statistics) *result.latency.total.*statistic.member *= latency_scale;
    result.latency.run = result.latency.total;
  }
  result.throughput = std::min(result.throughput, compute_ceiling(shape_, cpus).rate);
  return result;
}

SimulationResult Predictor::predict_open_loop(const pool::Options& options, double cpus, Load load,
                                              std::size_t task_count) {
  // Enough for several generations of the tasks in flight, and for two bursts, with a cap that bounds the run time.
  const double min_task_count =
      load.rate * std::max(4 * shape_.get_total_time().count(), load.arrivals == Arrivals::bursty ? 2.0 : 0.0);
  task_count = std::max(task_count, static_cast<std::size_t>(std::min(min_task_count, 2.0 * default_task_count)));
  auto result = simulator_.simulate_open_loop(options, cpus, load, task_count);

  // A short simulation can miss a slight overload, so the rate is also compared with the capacity.
  const bool is_within_burst = load.arrivals == Arrivals::bursty && result.window.count() < 1;
  const bool caller_runs_tasks =
      options.rejection == pool::Rejection::caller_runs && options.queue.capacity != pool::Queue::no_bound;
  const double threads = count_reachable_threads(options) + (caller_runs_tasks ? 1 : 0);
  const double capacity = std::min(compute_ceiling(shape_, cpus).rate, threads / shape_.get_total_time().count());
  result.open_loop.overloaded =
      result.open_loop.overloaded || load.rate * (is_within_burst ? burst_factor : 1) >= capacity;
  // The completion count includes the sampling error of the arrivals, so throughput derives from `load.rate`.
  const double admitted_rate =
      load.rate * static_cast<double>(result.counts.completed) / static_cast<double>(result.counts.submitted);
  result.throughput = result.open_loop.overloaded && !is_within_burst
                          ? std::min({result.throughput, admitted_rate, capacity})
                          : std::min(admitted_rate, capacity);
  return result;
}

Measurement Predictor::predict_measurement(const Configuration& configuration, double cpus, std::size_t task_count) {
  const auto options = to_pool_options(configuration);
  const auto result = configuration.load ? predict_open_loop(options, cpus, *configuration.load, task_count)
                                         : predict_closed_loop(count_reachable_threads(options), cpus, task_count);
  return Measurement({.workload = format_task_shape(shape_),
                      .configuration = configuration,
                      .predicted = true,
                      .throughput = result.throughput,
                      .window = result.window,
                      .latency = result.latency,
                      .counts = result.counts,
                      .open_loop = result.open_loop,
                      .task = configuration.load ? TaskCost{} : TaskCost{shape_.get_service_time(), shape_.wait},
                      .cpu = {.tasks = result.throughput * shape_.get_service_time().count()},
                      .peak = {.threads = result.peak_threads}});
}

Prediction Predictor::predict_summary(const Configuration& configuration, double cpus, std::size_t task_count) {
  const auto options = to_pool_options(configuration);
  const auto capacity = options.queue.capacity;
  if (configuration.load && is_markovian(options, cpus, *configuration.load)) {
    return solve_markovian_queue(configuration.load->rate, shape_.get_total_time(), configuration.size,
                                 capacity == pool::Queue::no_bound ? std::nullopt : std::optional(capacity));
  }
  const auto measurement = predict_measurement(configuration, cpus, task_count);
  const auto& counts = measurement->counts;
  const auto shed_fraction =
      static_cast<double>(counts.rejected + counts.discarded) / static_cast<double>(counts.submitted);
  const bool is_exact =
      !configuration.load && shape_.distribution == Distribution::exponential && shape_.lock.count() == 0;
  const bool is_analytic = is_exact || (!configuration.load && configuration.size > max_simulated_threads);
  return {is_analytic ? "mean-value analysis" : "simulation",
          *measurement->throughput,
          measurement->open_loop.wait_probability,
          shed_fraction,
          measurement->open_loop.overloaded && shed_fraction == 0 ? std::nullopt : measurement->latency.total,
          measurement->open_loop.overloaded};
}

}  // namespace pooltune::model
