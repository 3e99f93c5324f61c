#include "search/summary.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "search/constants.hpp"
#include "stats/block_fit.hpp"
#include "stats/estimate.hpp"

namespace pooltune::search {
namespace {

using Runs = std::vector<Measurement>;

double to_double(double value) { return value; }
double to_double(Seconds value) { return value.count(); }

/// The median of `(*run).*part.*field` over the runs that have it.
template <class Part, class T>
void merge_median(const Runs& runs, Part MeasurementData::*part, std::optional<T> Part::*field,
                  MeasurementData& merged) {
  std::vector<double> values;
  for (const auto& run : runs) {
    if (const auto& value = (*run).*part.*field) values.push_back(to_double(*value));
  }
  if (!values.empty()) merged.*part.*field = T(stats::compute_median(values));
}

template <class GetLatency>
std::optional<Latency> compute_median_latency(const Runs& runs, GetLatency get_latency) {
  Latency median;
  for (const auto& statistic : latency_statistics) {
    std::vector<double> values;
    for (const auto& run : runs) {
      if (const auto& latency = get_latency(*run)) values.push_back((*latency.*statistic.member).count());
    }
    if (values.empty()) return std::nullopt;
    median.*statistic.member = Seconds(stats::compute_median(values));
  }
  return median;
}

void merge_classes(const Runs& runs, MeasurementData& merged) {
  for (std::size_t index = 0; index < merged.classes.size(); ++index) {
    auto& task_class = merged.classes[index];
    task_class.latency = compute_median_latency(runs, [&](const auto& run) { return run.classes.at(index).latency; });
    for (const auto& run : std::span(runs).subspan(1)) {
      for (const auto count : {&TaskClass::submitted, &TaskClass::completed, &TaskClass::rejected})
        task_class.*count += run->classes.at(index).*count;
    }
  }
}

void merge_throughput(const Runs& runs, MeasurementData& merged) {
  std::vector<double> values;
  std::vector<double> scores;
  double variance = 0;
  for (const auto& run : runs) {
    if (!run->throughput) return;
    values.push_back(*run->throughput);
    if (run->score) scores.push_back(*run->score);
    variance += std::pow(run->precision.standard_error.value_or(0), 2);
  }
  const auto between_runs = stats::estimate_mean(values);
  const auto count = static_cast<double>(runs.size());
  const double error = std::max(between_runs.standard_error, std::sqrt(variance) / count);
  // Each run's own error rests on several batches. They add degrees of freedom as far as they explain the spread.
  const double explained = error > 0 ? std::sqrt(variance) / count / error : 1;
  const double margin = stats::compute_t95(count - 1 + 4 * count * explained * explained) * error;
  merged.throughput = between_runs.mean;
  merged.precision.standard_error = error;
  merged.precision.interval = {std::max(0.0, between_runs.mean - margin), between_runs.mean + margin};
  if (!scores.empty()) merged.score = stats::compute_median(scores);
}

void merge_medians(const Runs& runs, MeasurementData& merged) {
  for (const auto field : {&LatencyBreakdown::total, &LatencyBreakdown::queue, &LatencyBreakdown::run})
    merged.latency.*field = compute_median_latency(runs, [&](const auto& run) { return run.latency.*field; });
  for (const auto field : {&TaskCost::service, &TaskCost::wait, &TaskCost::run_queue})
    merge_median(runs, &MeasurementData::task, field, merged);
  merge_median(runs, &MeasurementData::task, &TaskCost::context_switches, merged);
  merge_median(runs, &MeasurementData::open_loop, &OpenLoopStatus::generator_lag, merged);
  for (const auto field : {&CpuUsage::tasks, &CpuUsage::server, &CpuUsage::harness})
    merge_median(runs, &MeasurementData::cpu, field, merged);
  for (const auto field : {&HostActivity::other_cpus, &HostActivity::steal_cpus, &HostActivity::throttled_fraction})
    merge_median(runs, &MeasurementData::host, field, merged);
}

Measurement merge_runs(Runs runs) {
  const auto erase_unless_all = [&](auto predicate) {
    if (!std::ranges::all_of(runs, predicate)) std::erase_if(runs, predicate);
  };
  erase_unless_all([](const Measurement& run) { return run->failure && run->failure->retried; });
  const auto failed = std::ranges::find_if(runs, [](const Measurement& run) { return run->failure.has_value(); });
  if (failed != runs.end()) return *failed;
  erase_unless_all([](const Measurement& run) { return run->host.disturbed; });
  if (runs.size() == 1) return runs.front();

  MeasurementData merged = *runs.front();
  merged.run_count = static_cast<int>(runs.size());
  merge_throughput(runs, merged);
  merge_medians(runs, merged);
  merge_classes(runs, merged);
  for (const auto& run : std::span(runs).subspan(1)) {
    for (const auto count : {&TaskCounts::submitted, &TaskCounts::completed, &TaskCounts::rejected,
                             &TaskCounts::discarded, &TaskCounts::unfinished}) {
      merged.counts.*count += run->counts.*count;
    }
    merged.window += run->window;
    merged.open_loop.overloaded |= run->open_loop.overloaded;
    merged.open_loop.generator_lagged |= run->open_loop.generator_lagged;
    merged.peak = {std::max(merged.peak.threads, run->peak.threads),
                   std::max(merged.peak.memory_bytes, run->peak.memory_bytes),
                   std::max(merged.peak.program_threads, run->peak.program_threads)};
    if (run->precision.ended_by == WindowEnd::time) merged.precision.ended_by = WindowEnd::time;
  }
  return Measurement(std::move(merged));
}

}  // namespace

std::vector<Measurement> summarize_trials(std::span<const Measurement> trials) {
  std::map<std::string, std::size_t> workload_indexes;
  std::map<std::pair<std::size_t, Configuration>, Runs> groups;
  for (const auto& trial : trials) {
    const auto index = workload_indexes.try_emplace(trial->workload, workload_indexes.size()).first->second;
    groups[{index, trial->configuration}].push_back(trial);
  }
  std::vector<Measurement> summaries;
  summaries.reserve(groups.size());
  for (const auto& [key, runs] : groups) summaries.push_back(merge_runs(runs));
  return summaries;
}

std::vector<Measurement> remove_round_levels(std::span<const Measurement> trials) {
  std::map<std::pair<std::string, std::vector<Parameter>>, std::vector<std::size_t>> searches;
  for (std::size_t index = 0; index < trials.size(); ++index) {
    const auto& trial = trials[index];
    if (trial->round && trial->throughput > 0 && !trial->host.disturbed)
      searches[{trial->workload, trial->configuration.parameters}].push_back(index);
  }
  std::vector adjusted(trials.begin(), trials.end());
  for (const auto& [key, indexes] : searches) {
    std::map<int, std::size_t> treatments;
    std::vector<stats::BlockSample> samples;
    for (const auto index : indexes) {
      const auto& trial = trials[index];
      samples.push_back({treatments.try_emplace(trial->configuration.size, treatments.size()).first->second,
                         static_cast<std::size_t>(*trial->round), std::log(*trial->throughput)});
    }
    const auto levels = stats::fit_blocks(samples, true, min_noise).levels;
    for (const auto index : indexes) {
      auto trial = *trials[index];
      const double level = levels[*trial.round];
      if (std::abs(level) < min_noise) continue;
      if (trial.score) *trial.score *= std::exp(trial.score == trial.throughput ? -level : level);
      *trial.throughput *= std::exp(-level);
      if (auto& interval = trial.precision.interval)
        interval = {interval->low * std::exp(-level), interval->high * std::exp(-level)};
      adjusted[index] = Measurement(std::move(trial));
    }
  }
  return adjusted;
}

}  // namespace pooltune::search
