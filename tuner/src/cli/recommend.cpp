#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "application/recommend.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "cli/sizes.hpp"
#include "cli/sizing_options.hpp"
#include "cli/workload_options.hpp"
#include "domain/configuration.hpp"
#include "emit/emit.hpp"
#include "spring/audit.hpp"
#include "spring/environment.hpp"

namespace pooltune::cli {
namespace {

struct RecommendOptions {
  WorkloadOptions workloads;
  SizingOptions sizing;
  Path settings;
  std::vector<std::string> profiles;
};

/// The pools of `--settings` that `--pool` selects.
std::vector<Configuration> load_configured_pools(const RecommendOptions& options) {
  if (options.settings.empty()) return {};
  auto pools = spring::list_runnable_pools(spring::Environment::load(options.settings, options.profiles));
  std::vector<std::string> prefixes;
  const auto selected_prefix = spring::to_canonical_key(options.sizing.output.get_pool_prefix());
  std::erase_if(pools, [&](const Configuration& pool) {
    return !selected_prefix.empty() && spring::to_canonical_key(prefixes.emplace_back(*pool.name)) != selected_prefix;
  });
  if (pools.empty())
    throw InputError(options.settings.string() + (prefixes.empty()
                                                      ? ": it has no pool of threads with known sizes"
                                                      : ": --pool must be one of " + join(prefixes, ", ")));
  for (const auto& pool : pools) {
    if (pool.size < std::max(*pool.core, 1) || pool.size > application::SearchOptions::max_measured_size)
      throw InputError(*pool.name + ": its maximum is below its core size, or above 32,768; run audit");
  }
  return pools;
}

void run_recommend(const RecommendOptions& options, application::RecordBuilder& builder,
                   application::Progress& progress) {
  const auto& search = options.sizing.search;
  if (!search.sizes.empty()) require_thread_capacity(search.sizes.front());
  const auto workloads = options.workloads.make_workloads(builder.record);
  const auto pools = load_configured_pools(options);
  const auto emit_format = options.sizing.output.get_emit_format();
  if (workloads.size() > 1 && (emit_format || search.goal || !pools.empty()))
    throw InputError("--emit, --rate and --settings are for one task: give --cpu and --wait, --workload or --url");
  if (emit_format == emit::Format::hikari && !(workloads.front().shape && workloads.front().shape->slots))
    throw InputError(std::string(emit::hikari_needs_connections_message));
  application::run_recommend(workloads, pools, search, builder, progress);
}

}  // namespace

Command make_recommend_command() {
  const auto options = std::make_shared<RecommendOptions>();
  Command command{"recommend", "Measure W/S, apply the formula, and verify the size by running it",
                  "pooltune recommend --cpu 200us --wait 10ms --slots 8 --current 100"};
  options->workloads.declare_options(command);
  command.add_option("--sizes", "SIZES", "The sizes to search (default 1..1024)", options->sizing.search.sizes,
                     parse_sizes);
  options->sizing.declare_options(command);
  options->sizing.output.declare_emit_options(command);
  command.add_option("--settings", "FILE", "Also run the pools of this Spring file, or the one that --pool names",
                     options->settings);
  declare_profile_option(command, options->profiles);
  command.run = [options](const std::vector<std::string>& command_line) {
    return options->sizing.run_measurement(
        command_line, [&](auto& builder, auto& progress) { run_recommend(*options, builder, progress); });
  };
  return command;
}

}  // namespace pooltune::cli
