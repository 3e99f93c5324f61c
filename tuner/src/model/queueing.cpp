#include "model/queueing.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/units.hpp"
#include "domain/latency.hpp"
#include "domain/prediction.hpp"
#include "domain/recommendation.hpp"
#include "domain/task_shape.hpp"
#include "model/arrivals.hpp"

namespace pooltune::model {
namespace {

/// The probability of each number of tasks in the system. Terms are built outwards from the largest, so that none
/// overflows, and an infinite tail is truncated at a relative weight of 1e-13.
std::vector<double> compute_state_probabilities(double offered_load, std::size_t servers, std::size_t system_capacity) {
  const auto count_busy_servers = [&](std::size_t task_count) {
    return static_cast<double>(std::min(task_count, servers));
  };
  const auto mode =
      offered_load >= static_cast<double>(servers) ? system_capacity : static_cast<std::size_t>(offered_load);
  std::vector<double> weights(mode + 1, 1);
  for (auto task_count = mode; task_count > 0; --task_count)
    weights[task_count - 1] = weights[task_count] * count_busy_servers(task_count) / offered_load;
  constexpr std::size_t max_state_count = 4'000'000;
  while (weights.size() <= system_capacity && weights.size() < max_state_count &&
         (weights.size() <= servers || weights.back() > 1e-13 * weights[servers])) {
    weights.push_back(weights.back() * offered_load / count_busy_servers(weights.size()));
  }
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= sum;
  return weights;
}

/// A task's time in the system, counted in events of a Poisson process at the rate of all servers together. The task
/// needs one event for each position in the queue, and then each event ends it with probability 1 / servers.
class SojournDistribution {
 public:
  /// `arrival_probabilities` is the distribution of the number of tasks that an admitted arrival finds.
  SojournDistribution(std::span<const double> arrival_probabilities, std::size_t servers)
      : continue_probability_(1 - 1.0 / static_cast<double>(servers)) {
    double queued = 1;
    double running = 0;
    for (std::size_t task_count = 0; task_count < arrival_probabilities.size(); ++task_count) {
      if (task_count >= servers) running *= continue_probability_;
      running += arrival_probabilities[task_count];
      queued -= arrival_probabilities[task_count];
      if (task_count + 1 >= servers) survival_by_event_.push_back(std::max(0.0, queued) + running);
    }
  }

  /// In mean times between events.
  double compute_quantile(double fraction) const {
    double low = 0;
    double high = 1;
    while (compute_survival(high) > 1 - fraction) low = std::exchange(high, 2 * high);
    for (int step = 0; step < 18; ++step)
      (compute_survival((low + high) / 2) > 1 - fraction ? low : high) = (low + high) / 2;
    return high;
  }

 private:
  double compute_survival_after_events(std::size_t event_count) const {
    const auto last = survival_by_event_.size() - 1;
    return event_count <= last
               ? survival_by_event_[event_count]
               : survival_by_event_[last] * std::pow(continue_probability_, static_cast<double>(event_count - last));
  }

  double compute_survival(double time) const {
    const double half_width = 7 * std::sqrt(time) + 12;
    const double first = std::max(0.0, std::floor(time - half_width));
    double probability = std::exp(first * std::log(time) - time - std::lgamma(first + 1));
    double sum = 0;
    for (auto event_count = static_cast<std::size_t>(first); static_cast<double>(event_count) < time + half_width;
         ++event_count) {
      sum += probability * compute_survival_after_events(event_count);
      probability *= time / static_cast<double>(event_count + 1);
    }
    return sum;
  }

  double continue_probability_;
  std::vector<double> survival_by_event_;  ///< the probability of still being in the system after each number of events
};

/// The logarithms of a station's product-form terms, for 0 to `threads` tasks at it.
std::vector<double> compute_station_terms(Seconds demand, double servers, int threads) {
  std::vector<double> terms{0};
  for (int task_count = 1; task_count <= threads; ++task_count) {
    terms.push_back(terms.back() + std::log(std::max(demand.count(), 1e-15) / std::min<double>(task_count, servers)));
  }
  return terms;
}

}  // namespace

Prediction solve_markovian_queue(double rate, Seconds mean_task_time, int servers,
                                 std::optional<std::size_t> queue_capacity) {
  Prediction prediction;
  prediction.method = queue_capacity ? "M/M/c/K" : "Erlang C";
  const double offered_load = rate * mean_task_time.count();
  if (!queue_capacity && offered_load >= servers) {
    prediction.throughput = servers / mean_task_time.count();
    prediction.wait_probability = 1;
    prediction.overloaded = true;
    return prediction;
  }
  const auto system_capacity = queue_capacity ? servers + *queue_capacity : std::numeric_limits<std::size_t>::max();
  auto arrival_probabilities = compute_state_probabilities(offered_load, servers, system_capacity);
  if (arrival_probabilities.size() > system_capacity) {
    prediction.rejected_fraction = arrival_probabilities.back();
    arrival_probabilities.pop_back();
  }
  double wait_probability = 0;
  double mean_queue_position = 0;
  for (std::size_t task_count = 0; task_count < arrival_probabilities.size(); ++task_count) {
    arrival_probabilities[task_count] /= 1 - prediction.rejected_fraction;
    if (std::cmp_less(task_count, servers)) continue;
    wait_probability += arrival_probabilities[task_count];
    mean_queue_position += arrival_probabilities[task_count] * static_cast<double>(task_count - servers + 1);
  }
  prediction.throughput = rate * (1 - prediction.rejected_fraction);
  prediction.wait_probability = wait_probability;
  prediction.overloaded = prediction.rejected_fraction > max_shed_fraction;
  const SojournDistribution sojourn(arrival_probabilities, servers);
  auto& latency = prediction.latency.emplace();
  for (const auto& statistic : latency_statistics) {
    latency.*statistic.member =
        mean_task_time / servers * sojourn.compute_quantile(std::min(statistic.fraction, 0.9999));
  }
  latency.mean = mean_task_time + mean_task_time / servers * mean_queue_position;
  return prediction;
}

double compute_closed_throughput(const TaskShape& shape, double cpus, int threads) {
  const auto cpu_terms = compute_station_terms(shape.get_service_time(), cpus, threads);
  const auto wait_terms = compute_station_terms(shape.wait, shape.slots.value_or(threads), threads);
  const auto compute_log_normalizer = [&](int task_count) {
    std::vector<double> terms(task_count + 1);
    for (int tasks_at_cpu = 0; tasks_at_cpu <= task_count; ++tasks_at_cpu)
      terms[tasks_at_cpu] = cpu_terms[tasks_at_cpu] + wait_terms[task_count - tasks_at_cpu];
    const double max_term = *std::ranges::max_element(terms);
    double sum = 0;
    for (const double term : terms) sum += std::exp(term - max_term);
    return max_term + std::log(sum);
  };
  return std::min(std::exp(compute_log_normalizer(threads - 1) - compute_log_normalizer(threads)),
                  compute_ceiling(shape, cpus).rate);
}

Ceiling compute_ceiling(const TaskShape& shape, double cpus) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const auto compute_rate = [&](double servers, Seconds demand) {
    return demand.count() > 0 ? servers / demand.count() : infinity;
  };
  const double cpu_rate = compute_rate(cpus, shape.get_service_time());
  const double shared_rate =
      std::min(compute_rate(1, shape.lock), shape.slots ? compute_rate(*shape.slots, shape.wait) : infinity);
  return {std::min(cpu_rate, shared_rate), cpu_rate <= shared_rate ? Bottleneck::cpu : Bottleneck::shared_resource};
}

}  // namespace pooltune::model
