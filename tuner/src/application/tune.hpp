#pragma once

#include <optional>

#include "application/progress.hpp"
#include "application/record_builder.hpp"
#include "application/search_options.hpp"
#include "target/command_target.hpp"
#include "workload/http.hpp"

namespace pooltune::application {

/// The user's program, and how to score it.
struct TuneRequest {
  target::Program program;
  target::Scoring scoring;
  std::optional<workload::HttpRequest> http_request;  ///< for a server
  CommandRoles roles;
  std::vector<int> worker_counts;  ///< for `{workers}`; the default is around N
  std::optional<int> warm_up_count;
};

void run_tune(TuneRequest request, SearchOptions options, RecordBuilder& builder, Progress& progress);

}  // namespace pooltune::application
