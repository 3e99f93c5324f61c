// search_study [SEED_COUNT [FIRST_SEED]]: the search on simulated curves, beside doubling with bisection. Nothing is
// measured.
#include <fmt/format.h>

#include <span>
#include <string>

#include "accuracy/bisection.hpp"
#include "simulated_curves.hpp"
#include "stats/estimate.hpp"

namespace pooltune::test {
namespace {

struct SeedRange {
  unsigned first = 0;
  unsigned count = 0;
};

void for_each_curve(std::span<const std::string> kinds, const Disturbance& disturbance, SeedRange seeds,
                    const std::function<void(SimulatedCurve&)>& visit_curve) {
  for (const auto& kind : kinds) {
    for (unsigned seed = seeds.first; seed < seeds.first + seeds.count; ++seed) {
      std::mt19937 random(seed);
      SimulatedCurve curve(draw_curve(kind, random), disturbance, seed);
      visit_curve(curve);
    }
  }
}

SimulationTotals run_searches(std::span<const std::string> kinds, const Disturbance& disturbance, SeedRange seeds) {
  SimulationTotals totals;
  for_each_curve(kinds, disturbance, seeds, [&](SimulatedCurve& curve) { totals.add_search(curve); });
  return totals;
}

SimulationTotals run_bisections(std::span<const std::string> kinds, const Disturbance& disturbance, SeedRange seeds,
                                int repeat_count) {
  SimulationTotals totals;
  for_each_curve(kinds, disturbance, seeds, [&](SimulatedCurve& curve) {
    const int size =
        accuracy::find_size_by_bisection([&](int tried) { return curve.run_size(tried).throughput.value_or(0); },
                                         SimulatedCurve::default_max_size, repeat_count);
    totals.right_count += curve.is_right_size(size) ? 1 : 0;
    totals.run_counts.push_back(curve.get_run_count());
  });
  return totals;
}

double compute_percentage(int count, const SimulationTotals& totals) {
  return 100.0 * count / static_cast<double>(totals.run_counts.size());
}

void print_accuracy(SeedRange seeds) {
  fmt::print("| disturbance | right and verified | worst kind | verified outside the tolerance | median runs |\n");
  fmt::print("|---|---|---|---|---|\n");
  for (const auto& [name, disturbance] : disturbances) {
    SimulationTotals all;
    double worst_percentage = 100;
    for (const auto& kind : curve_kinds) {
      const auto totals = run_searches({&kind, 1}, disturbance, seeds);
      worst_percentage = std::min(worst_percentage, compute_percentage(totals.right_count, totals));
      all.right_count += totals.right_count;
      all.outside_count += totals.outside_count;
      all.run_counts.insert(all.run_counts.end(), totals.run_counts.begin(), totals.run_counts.end());
    }
    fmt::print("| {} | {:.1f}% | {:.0f}% | {:.1f}% | {:.0f} |\n", name, compute_percentage(all.right_count, all),
               worst_percentage, compute_percentage(all.outside_count, all), stats::compute_median(all.run_counts));
  }
}

/// Only on saturating and USL curves: bisection stops at the first plateau, however often it repeats.
void print_bisection_comparison(SeedRange seeds) {
  const auto kinds = std::span(curve_kinds).first(2);
  fmt::print("\n| disturbance | pooltune: right | median runs | bisection: repeats | right | median runs | ratio |\n");
  fmt::print("|---|---|---|---|---|---|---|\n");
  for (const auto& [name, disturbance] : disturbances) {
    const auto search = run_searches(kinds, disturbance, seeds);
    // The fewest repeats that come within a point of the search; failing that, the most accurate.
    SimulationTotals best;
    int best_repeat_count = 0;
    for (const int repeat_count : {1, 2, 3, 5, 7, 10, 15, 21, 30, 45, 65, 100}) {
      const auto totals = run_bisections(kinds, disturbance, seeds, repeat_count);
      if (totals.right_count > best.right_count) std::tie(best, best_repeat_count) = std::pair(totals, repeat_count);
      if (compute_percentage(search.right_count - totals.right_count, totals) <= 1) break;
    }
    const double search_runs = stats::compute_median(search.run_counts);
    const double bisection_runs = stats::compute_median(best.run_counts);
    fmt::print("| {} | {:.1f}% | {:.0f} | {} | {:.1f}% | {:.0f} | {:.1f}x |\n", name,
               compute_percentage(search.right_count, search), search_runs, best_repeat_count,
               compute_percentage(best.right_count, best), bisection_runs, bisection_runs / search_runs);
  }
}

}  // namespace
}  // namespace pooltune::test

int main(int argc, char** argv) {
  const pooltune::test::SeedRange seeds{argc > 2 ? static_cast<unsigned>(std::stoul(argv[2])) : 0,
                                        argc > 1 ? static_cast<unsigned>(std::stoul(argv[1])) : 100};
  pooltune::test::print_accuracy(seeds);
  pooltune::test::print_bisection_comparison(seeds);
}
