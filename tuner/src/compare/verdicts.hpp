#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "compare/results.hpp"
#include "record/comparison.hpp"

namespace pooltune::compare {

/// Which metrics can fail a check, and beyond what change.
struct Gates {
  double threshold = 0.05;
  std::map<std::string, double> named{};  ///< thresholds by metric name
};

/// How the samples of the two sides relate.
enum class Design {
  unpaired,
  paired,          ///< samples with the same index ran as a pair; the final analysis
  paired_interim,  ///< the same, at an interim analysis
};

/// The pair counts of the interim analyses. The sign test needs about 13 pairs to reach significance.
inline constexpr std::array look_pair_counts{13, 17, 22, 30, 42, 60, 90, 140, 250};

/// Compares each metric of each benchmark, worst verdicts first. Throws InputError if the sides have no benchmark
/// in common, or a gate names no metric.
std::vector<Comparison> compare_results(const Results& before, const Results& after, const Gates& gates, Design design);

/// More pairs could change the verdict.
bool is_undecided(const Comparison& comparison);

/// Notes on differences of machine or build, and on too few runs, that weaken the comparison.
std::vector<std::string> list_comparability_warnings(const Results& before, const Results& after, Design design);

}  // namespace pooltune::compare
