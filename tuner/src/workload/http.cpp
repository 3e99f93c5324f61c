#include "workload/http.hpp"

#include <curl/curl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/epoll.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/descriptor.hpp"
#include "base/errors.hpp"
#include "base/redaction.hpp"
#include "base/units.hpp"
#include "workload/workload.hpp"

namespace pooltune::workload {
namespace {

using namespace std::chrono_literals;
using Transfer = std::unique_ptr<CURL, void (*)(CURL*)>;

Transfer make_transfer(const std::string& url) {
  [[maybe_unused]] static const auto init_result = curl_global_init(CURL_GLOBAL_DEFAULT);
  Transfer transfer(curl_easy_init(), curl_easy_cleanup);
  curl_easy_setopt(transfer.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(transfer.get(), CURLOPT_PROXY, "");
  curl_easy_setopt(transfer.get(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(transfer.get(), CURLOPT_USERAGENT, "pooltune/" POOLTUNE_VERSION);
  curl_easy_setopt(
      transfer.get(), CURLOPT_WRITEFUNCTION, +[](char*, std::size_t, std::size_t bytes, void*) { return bytes; });
  return transfer;
}

}  // namespace

void require_http_url(const std::string& url) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(curl_url(), curl_url_cleanup);
  const bool has_http_scheme = url.starts_with("http://") || url.starts_with("https://");
  if (!has_http_scheme || curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) {
    throw InputError("--url: expected a URL such as http://127.0.0.1:8080/");
  }
}

bool is_port_open(const std::string& url) {
  const auto transfer = make_transfer(url);
  curl_easy_setopt(transfer.get(), CURLOPT_CONNECT_ONLY, 1L);
  curl_easy_setopt(transfer.get(), CURLOPT_CONNECTTIMEOUT_MS, 3000L);
  const auto result = curl_easy_perform(transfer.get());
  return result != CURLE_COULDNT_CONNECT && result != CURLE_COULDNT_RESOLVE_HOST && result != CURLE_OPERATION_TIMEDOUT;
}

struct HttpClient::State {
  static int update_socket_events(CURL*, curl_socket_t socket, int action, void* self, void*) {
    const int epoll = static_cast<State*>(self)->epoll.get();
    epoll_event event{((action & CURL_POLL_IN) != 0 ? EPOLLIN : 0U) | ((action & CURL_POLL_OUT) != 0 ? EPOLLOUT : 0U),
                      {.fd = socket}};
    if (epoll_ctl(epoll, action == CURL_POLL_REMOVE ? EPOLL_CTL_DEL : EPOLL_CTL_MOD, socket, &event) != 0 &&
        action != CURL_POLL_REMOVE) {
      epoll_ctl(epoll, EPOLL_CTL_ADD, socket, &event);
    }
    return 0;
  }

  static int set_timer(CURLM*, long milliseconds, void* self) {
    static_cast<State*>(self)->timer_deadline =
        milliseconds < 0 ? Clock::time_point::max() : Clock::now() + std::chrono::milliseconds(milliseconds);
    return 0;
  }

  void process_socket(curl_socket_t socket) const {
    int running = 0;
    curl_multi_socket_action(multi.get(), socket, 0, &running);
  }

  HttpRequest request;
  CompletionHandler on_complete;
  Descriptor epoll{check_syscall(epoll_create1(EPOLL_CLOEXEC), "cannot create an epoll instance")};
  Clock::time_point timer_deadline = Clock::time_point::max();
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers{nullptr, curl_slist_free_all};
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi{nullptr, curl_multi_cleanup};
  std::vector<Transfer> transfers{};
  std::unordered_map<CURL*, std::size_t> slots{};
};

HttpClient::HttpClient(HttpRequest request, CompletionHandler on_complete)
    : state_(new State{std::move(request), std::move(on_complete)}) {
  make_transfer(state_->request.url);  // initialises the library
  state_->multi.reset(curl_multi_init());
  auto* multi = state_->multi.get();
  curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, State::update_socket_events);
  curl_multi_setopt(multi, CURLMOPT_SOCKETDATA, state_.get());
  curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, State::set_timer);
  curl_multi_setopt(multi, CURLMOPT_TIMERDATA, state_.get());
  curl_multi_setopt(multi, CURLMOPT_PIPELINING, long{CURLPIPE_NOTHING});
  curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, 100'000L);
  state_->request.headers.emplace_back("Expect:");  // otherwise each large body waits for 100 Continue
  for (const auto& header : state_->request.headers)
    state_->headers.reset(curl_slist_append(state_->headers.release(), header.c_str()));
}

HttpClient::~HttpClient() {
  for (const auto& transfer : state_->transfers) curl_multi_remove_handle(state_->multi.get(), transfer.get());
}

void HttpClient::send_request(std::size_t slot) {
  const auto& request = state_->request;
  while (state_->transfers.size() <= slot) {
    auto* transfer = state_->transfers.emplace_back(make_transfer(request.url)).get();
    state_->slots[transfer] = state_->transfers.size() - 1;
    curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, state_->headers.get());
    if (request.body) {
      curl_easy_setopt(transfer, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body->size()));
      curl_easy_setopt(transfer, CURLOPT_POSTFIELDS, request.body->data());
    }
    if (request.method == "HEAD") curl_easy_setopt(transfer, CURLOPT_NOBODY, 1L);
    if (!request.method.empty()) curl_easy_setopt(transfer, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  }
  curl_multi_add_handle(state_->multi.get(), state_->transfers[slot].get());
  state_->timer_deadline = Clock::now();
}

void HttpClient::poll_events(Seconds timeout) {
  auto& state = *state_;
  // epoll_wait counts in whole milliseconds, which is too coarse for the gaps between arrivals.
  const auto timeout_ns = std::max<std::int64_t>(
      0, std::chrono::nanoseconds(std::min(to_ticks(timeout), state.timer_deadline - Clock::now())).count());
  const timespec poll_timeout{timeout_ns / 1'000'000'000, timeout_ns % 1'000'000'000};
  pollfd readable{state.epoll.get(), POLLIN, 0};
  if (timeout_ns > 0) ppoll(&readable, 1, &poll_timeout, nullptr);
  std::array<epoll_event, 256> ready;
  for (int i = epoll_wait(readable.fd, ready.data(), ready.size(), 0); i-- > 0;) state.process_socket(ready[i].data.fd);
  if (Clock::now() >= state.timer_deadline) {
    state.timer_deadline = Clock::now() + 100ms;
    state.process_socket(CURL_SOCKET_TIMEOUT);
  }
  for (int remaining = 0; const auto* message = curl_multi_info_read(state.multi.get(), &remaining);) {
    auto* transfer = message->easy_handle;
    const auto result = message->data.result;
    long status = 0;
    curl_easy_getinfo(transfer, CURLINFO_RESPONSE_CODE, &status);
    curl_multi_remove_handle(state.multi.get(), transfer);
    state.on_complete(state.slots[transfer], status,
                      result != CURLE_OK ? curl_easy_strerror(result)
                      : status >= 400    ? fmt::format("HTTP status {}", status)
                                         : "");
  }
}

Workload make_http_workload(const HttpRequest& request) {
  require_http_url(request.url);
  if (!is_port_open(request.url))
    throw InputError("--url: cannot connect to " + redact_command_text(request.url) + "; start the server first");
  return {redact_command_text(request.url),
          [request](const ThreadContext& context) -> TaskFunction {
            const auto outcome = std::make_shared<std::optional<std::string>>();
            const auto client = std::make_shared<HttpClient>(
                request, [outcome](std::size_t, long, const std::string& error) { *outcome = error; });
            return [client, outcome, stop = context.stop] {
              if (stop.stop_requested()) return;
              outcome->reset();
              for (client->send_request(0); !*outcome && !stop.stop_requested();) client->poll_events(100ms);
              if (!outcome->value_or("").empty()) throw MeasurementError("a request failed: " + **outcome);
            };
          },
          {},
          std::nullopt,
          true};
}

}  // namespace pooltune::workload
