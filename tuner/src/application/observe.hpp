#pragma once

#include <sys/types.h>
#include <optional>

#include "application/progress.hpp"
#include "application/record_builder.hpp"
#include "profiler/thread_groups.hpp"

namespace pooltune::application {

struct ObserveRequest {
  pid_t pid = 0;
  bool include_children = false;
  bool use_thread_dumps = false;
  Seconds duration = std::chrono::seconds(10);
  profiler::Traffic traffic{};
  std::optional<double> peak_rate{};
  std::optional<Goal> slo{};  ///< at the peak rate
  std::optional<double> cpus{};
};

/// Samples a live process, and fills the record with its topology and thread groups. Given a rate, it also adds a
/// recommendation for the selected group.
void run_observe(const ObserveRequest& request, RecordBuilder& builder, Progress& progress);

}  // namespace pooltune::application
