#include "methods.hpp"

#include <algorithm>
#include <functional>

#include "application/recommend.hpp"
#include "bisection.hpp"
#include "model/configuration.hpp"
#include "model/formula.hpp"
#include "target/pool_target.hpp"

namespace pooltune::accuracy {
namespace {

constexpr int max_size = application::SearchOptions::default_max_size;

int compute_formula_from_trial(const Measurement& trial, double cpus, bool run_queue_is_wait) {
  if (!trial->task.service || !trial->task.wait) return 1;
  const Seconds wait = *trial->task.wait + (run_queue_is_wait ? trial->task.run_queue.value_or(Seconds()) : Seconds());
  return std::min(max_size, model::compute_formula_size(cpus, wait / *trial->task.service));
}

}  // namespace

Answer run_pooltune(const workload::Workload& workload, const Topology& topology) {
  const auto start = Clock::now();
  application::RecordBuilder builder("recommend", {}, std::nullopt);
  builder.record.topology = topology;
  application::Progress no_progress;
  application::run_recommend({workload}, {}, {}, builder, no_progress);
  const auto& recommendation = builder.record.recommendations.front();
  return {"pooltune", recommendation.size.value_or(1), Clock::now() - start, !recommendation.unverified};
}

std::vector<Answer> run_other_methods(const workload::Workload& workload, const Topology& topology) {
  const double cpus = *topology.effective_cpus;
  target::PoolTarget target(workload, topology);
  const auto run_trial = [&](int size, const load::TrialOptions& options) {
    return target.measure_configuration(model::make_fixed_configuration(size), options);
  };
  std::vector<Answer> answers{{"N+1", static_cast<int>(cpus) + 1}};
  const auto add_answer = [&](const char* method, const std::function<int()>& choose_size) {
    const auto start = Clock::now();
    const int size = choose_size();
    answers.push_back({method, size, Clock::now() - start});
  };
  add_answer("formula, wall less CPU at 200 threads",
             [&] { return compute_formula_from_trial(run_trial(200, {.duration = Seconds(0.5)}), cpus, true); });
  add_answer("formula, W/S from one thread", [&] { return compute_formula_from_trial(run_trial(1, {}), cpus, false); });
  add_answer("doubling, then bisection", [&] {
    return find_size_by_bisection([&](int size) { return run_trial(size, {})->throughput.value_or(0); }, max_size, 1);
  });
  return answers;
}

}  // namespace pooltune::accuracy
