#include "pooltune/recommend.hpp"

#include <numeric>

#include "application/recommend.hpp"
#include "base/errors.hpp"
#include "record/json.hpp"
#include "report/report.hpp"
#include "system/topology.hpp"

namespace pooltune {
namespace {

application::SearchOptions to_search_options(const Options& options) {
  const auto require_valid = [](bool condition, const char* reason) {
    if (!condition) throw InputError(std::string("pooltune::recommend: ") + reason);
  };
  require_valid(options.cpus.value_or(1) > 0, "cpus must be above 0");
  require_valid(options.utilization > 0 && options.utilization <= 1, "utilization must be above 0 and at most 1");
  require_valid(options.max_size >= 1 && options.max_size <= application::SearchOptions::max_measured_size,
                "max_size must be from 1 to 32,768");
  require_valid(!options.budget || (options.budget->count() > 0 && *options.budget <= std::chrono::hours(24)),
                "budget must be above 0 and at most 24 hours");
  application::SearchOptions search_options{
      .cpus = options.cpus, .utilization = options.utilization, .budget = options.budget};
  search_options.sizes.resize(options.max_size);
  std::iota(search_options.sizes.begin(), search_options.sizes.end(), 1);
  return search_options;
}

}  // namespace

Answer recommend_per_thread(const std::function<std::function<void()>()>& make_task, const Options& options) {
  const auto search_options = to_search_options(options);
  application::RecordBuilder builder("recommend", {}, std::nullopt);
  builder.record.topology = system::detect_topology();
  application::Progress no_progress;
  const workload::Workload workload{options.name, [&](const workload::ThreadContext&) { return make_task(); }};
  application::run_recommend({workload}, {}, search_options, builder, no_progress);
  const auto& record = builder.finish_record();
  const auto& recommendation = record.recommendations.front();
  if (!recommendation.size) {
    const bool has_failure = !record.trials.empty() && record.trials.front()->failure;
    throw MeasurementError(
        options.name + ": could not measure: " +
        (has_failure ? record.trials.front()->failure->message : recommendation.unverified_explanation.value_or("")));
  }
  return {.size = *recommendation.size,
          .verified = recommendation.verified,
          .formula_size = recommendation.formula_size.value_or(0),
          .wait_service_ratio = recommendation.wait_service_ratio.value_or(0),
          .limited_by = std::string(to_name(recommendation.limited_by)),
          .report = report::to_text(report::build_document(record)),
          .json = to_json(record)};
}

Answer recommend(const std::function<void()>& task, const Options& options) {
  return recommend_per_thread([&] { return std::cref(task); }, options);
}

}  // namespace pooltune
