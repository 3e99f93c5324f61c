#include "compare/rounds.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "compare/results.hpp"
#include "compare/verdicts.hpp"
#include "record/record.hpp"
#include "stats/random.hpp"

namespace pooltune::compare {
namespace {

/// Keeps what both sides of a pair measured, so that samples with the same index remain paired.
void remove_unpaired_metrics(Results& side, const Results& other, const std::set<std::string>& decided_names) {
  std::erase_if(side.names, [&](const std::string& name) { return decided_names.contains(name); });
  for (auto& [name, benchmark] : side.benchmarks) {
    const auto counterpart = other.benchmarks.find(name);
    if (counterpart == other.benchmarks.end()) benchmark.metrics.clear();
    std::erase_if(benchmark.metrics, [&](const auto& entry) {
      return !counterpart->second.metrics.contains(entry.first) || counterpart->second.metrics.at(entry.first).empty();
    });
  }
}

}  // namespace

void compare_in_pairs(const RunSide& run_side, const Gates& gates, Record& record) {
  constexpr int max_pair_count = 500;
  stats::Random random(record.seed);
  std::array<Results, 2> sides;
  std::set<std::string> decided_names;
  std::vector<std::string> requested_names;
  int pair_count = 0;
  while (pair_count < max_pair_count) {
    // The old side runs first in the first pair, which gives the reference run time for the timeout.
    const bool is_new_first = pair_count > 0 && random() % 2 == 0;
    std::array<std::optional<Results>, 2> pair;
    if (!(pair[is_new_first ? 1 : 0] = run_side(is_new_first, requested_names)) ||
        !(pair[is_new_first ? 0 : 1] = run_side(!is_new_first, requested_names)))
      break;
    for (std::size_t side = 0; side < 2; ++side) {
      if (pair_count > 0) remove_unpaired_metrics(*pair[side], *pair[1 - side], decided_names);
      sides[side].add_run(*pair[side]);
    }
    // The first pair decides only which benchmarks exist and which fail.
    if (++pair_count > 1 && std::ranges::count(look_pair_counts, pair_count) == 0) continue;
    std::set<std::string> undecided_names;
    for (const auto& comparison : compare_results(sides[0], sides[1], gates, Design::paired_interim)) {
      if (is_undecided(comparison)) undecided_names.insert(comparison.name);
    }
    if (undecided_names.empty()) break;
    for (const auto& name : sides[0].names) {
      if (!undecided_names.contains(name)) decided_names.insert(name);
    }
    if (!decided_names.empty()) requested_names.assign(undecided_names.begin(), undecided_names.end());
  }
  if (pair_count == 0) {
    if (record.interrupted) return;
    throw MeasurementError("the time budget expired before both commands had run once; increase --budget");
  }
  record.comparisons = compare_results(sides[0], sides[1], gates, Design::paired);
  record.notes = list_comparability_warnings(sides[0], sides[1], Design::paired);
}

}  // namespace pooltune::compare
