#include "target/server_target.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <thread>

#include "base/redaction.hpp"
#include "base/text.hpp"
#include "load/http_load.hpp"

namespace pooltune::target {
namespace {

using namespace std::chrono_literals;

void wait_until_ready(const workload::HttpRequest& request, Seconds timeout, const load::TrialOptions& options) {
  const auto start = Clock::now();
  bool is_pending = false;
  bool is_ready = false;
  std::optional<Clock::time_point> first_response_time;
  std::string cause = "no response";
  workload::HttpClient client(request, [&](std::size_t, long status, const std::string& error) {
    is_pending = false;
    if (status != 0 && !first_response_time) first_response_time = Clock::now();
    // A server that is still starting responds 502, 503 or 504. Any other error is final once it persists for 500 ms.
    is_ready =
        error.empty() || (status != 0 && (status < 502 || status > 504) && Clock::now() - *first_response_time > 500ms);
    cause = error;
  });
  while (!is_ready) {
    if (!std::exchange(is_pending, true)) client.send_request(0);
    client.poll_events(10ms);
    if (!is_pending && !is_ready) std::this_thread::sleep_for(10ms);
    options.on_poll();
    if (Clock::now() >= options.deadline) throw DeadlineExceeded();
    if (Clock::now() - start > timeout) {
      throw load::TrialFailed({FailureKind::timeout,
                               fmt::format("timed out: it was not ready after {} ({})", format_time(timeout), cause)});
    }
  }
}

}  // namespace

ServerTarget::ServerTarget(Program program, workload::HttpRequest request, const Topology& topology)
    : Target({.name = quote_command(redact_arguments(program.command)),
              .reconfiguration_cost = ReconfigurationCost::restart,
              .may_call_local_server = true}),
      program_(std::move(program)),
      request_(std::move(request)),
      host_(topology) {
  const auto url = substitute_placeholders(request_.url, {.size = 1, .parameters = {make_parameter("workers", 1)}});
  workload::require_http_url(url);
  if (workload::is_port_open(url)) {
    throw InputError("--url: the port of " + url +
                     " is already answering, so the trials would measure that server; stop it, or use another port");
  }
}

MeasurementData ServerTarget::run_trial(const Configuration& configuration, const load::TrialOptions& options) {
  const int process_count = configuration.get_process_count();
  const auto thread_count = static_cast<std::size_t>(configuration.size) * process_count;
  // Connections are not distributed evenly over processes, so those need more to keep every thread busy.
  load::HttpLoad http_load{request_,
                           thread_count + std::max<std::size_t>(2, process_count > 1 ? thread_count : thread_count / 2),
                           program_.timeout.value_or(60s), configuration.load};
  http_load.request.url = substitute_placeholders(request_.url, configuration);
  return launch_program(program_, configuration, options, [&](system::Subprocess& server, const auto& monitored) {
    auto supervised = monitored;
    supervised.on_poll = [&] {
      monitored.on_poll();
      // A server may daemonize, and then its first process exits with status 0.
      if (server.wait_for_exit(0s) && (server.get_failure() || server.has_tree_exited()))
        throw MeasurementError("the server stopped: " + server.get_failure().value_or("it exited"));
    };
    wait_until_ready(http_load.request, http_load.response_timeout, supervised);
    auto data = load::run_http_load(http_load, server, supervised, host_);
    data.latency.queue = data.latency.run = std::nullopt;  // the server's queue is not visible to a client
    if (data.counts.rejected > 0)
      add_note("Some requests failed or got an error response. Those are not counted as throughput.");
    return data;
  });
}

}  // namespace pooltune::target
