#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "domain/measurement.hpp"
#include "domain/prediction.hpp"
#include "domain/recommendation.hpp"
#include "domain/thread_group.hpp"
#include "domain/topology.hpp"
#include "record/audit.hpp"
#include "record/comparison.hpp"

namespace pooltune {

/// The complete result of one command. Reports and plots are made from this alone.
struct Record {
  static constexpr int current_version = 1;

  int schema_version = current_version;
  std::string pooltune_version;
  std::string command;
  std::vector<std::string> command_line;
  std::string started_at;
  Seconds elapsed{};
  bool interrupted = false;
  std::uint64_t seed = 0;
  Machine machine;
  std::optional<Topology> topology;

  std::vector<Recommendation> recommendations;
  std::vector<Measurement> trials;        ///< in the order they ran
  std::vector<Measurement> summaries;     ///< one for each workload and configuration
  std::vector<Measurement> probes;        ///< the trials that only warmed up, or measured W and S or memory
  std::optional<std::string> score_name;  ///< what a program's score is
  std::vector<Measurement> contrasts;     ///< the recommended configuration, then those of a settings file
  std::optional<Prediction> prediction;
  std::optional<Fit> fit;
  std::vector<ThreadGroup> thread_groups;
  std::vector<ConfiguredPool> pools;
  std::vector<Finding> findings;
  std::vector<Comparison> comparisons;
  std::vector<Timing> timings;
  std::vector<MethodScore> methods;
  std::vector<std::string> notes;
};

}  // namespace pooltune
