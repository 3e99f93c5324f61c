// Ways to choose a size, all measured by pooltune's own harness.
#pragma once

#include <string>
#include <vector>

#include "domain/topology.hpp"
#include "workload/workload.hpp"

namespace pooltune::accuracy {

struct Answer {
  std::string method;
  int size = 0;
  Seconds time{};
  bool is_verified = false;
};

Answer run_pooltune(const workload::Workload& workload, const Topology& topology);

/// The formulas, and doubling with bisection.
std::vector<Answer> run_other_methods(const workload::Workload& workload, const Topology& topology);

}  // namespace pooltune::accuracy
