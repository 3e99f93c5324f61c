#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "workload/workload.hpp"

namespace pooltune::workload {

struct HttpRequest {
  std::string url;
  std::string method;  ///< empty for GET, or POST if there is a body
  std::vector<std::string> headers;
  std::optional<std::string> body;
};

/// Throws InputError unless `url` is an http or https URL.
void require_http_url(const std::string& url);
/// Whether a server accepts connections at the URL's host and port.
bool is_port_open(const std::string& url);

/// Sends one request repeatedly, on any number of connections, from one thread. It follows no redirect and uses no
/// proxy, so it contacts the URL's host and nothing else.
class HttpClient {
 public:
  /// `error` is empty for a reply with a status below 400. `status` is 0 if there was no reply.
  using CompletionHandler = std::function<void(std::size_t slot, long status, const std::string& error)>;

  HttpClient(HttpRequest request, CompletionHandler on_complete);
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  /// Slots are numbered from 0, and each carries one request at a time.
  void send_request(std::size_t slot);
  /// Waits up to `timeout` for socket events, and calls `on_complete` for each request that ends.
  void poll_events(Seconds timeout);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Each thread sends the request on a connection of its own. An error reply fails the trial.
Workload make_http_workload(const HttpRequest& request);

}  // namespace pooltune::workload
