#pragma once

#include <optional>
#include <string>

#include "cli/command.hpp"
#include "workload/http.hpp"

namespace pooltune::cli {

/// `--url`, `--method`, `--header` and `--body`.
class HttpOptions {
 public:
  void declare_options(Command& command, std::string url_help);
  /// Reads the body if it is in a file. Absent without `--url`. Throws InputError if the others were given without it.
  std::optional<workload::HttpRequest> get_request() const;
  bool has_url() const { return !request_.url.empty(); }

 private:
  workload::HttpRequest request_;
};

}  // namespace pooltune::cli
