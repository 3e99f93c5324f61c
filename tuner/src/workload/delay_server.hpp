#pragma once

#include <netinet/in.h>

#include <atomic>
#include <deque>
#include <memory>
#include <thread>
#include <unordered_map>

#include "base/descriptor.hpp"
#include "base/units.hpp"

namespace pooltune::workload {

/// A TCP server on the loopback address that replies to each one-byte request after a fixed delay. One thread serves
/// any number of connections, so the server never limits concurrency.
class DelayServer {
 public:
  explicit DelayServer(Seconds delay);
  DelayServer(const DelayServer&) = delete;
  DelayServer& operator=(const DelayServer&) = delete;
  ~DelayServer();

  Descriptor open_connection() const;

 private:
  struct Reply {
    Clock::time_point deadline;
    std::weak_ptr<Descriptor> connection;
  };

  void run_event_loop() noexcept;
  bool register_descriptor(int descriptor) const noexcept;
  void accept_connections();
  void read_request(int connection);
  void send_due_replies();

  const Clock::duration delay_;
  sockaddr_in address_{};
  Descriptor listener_;
  Descriptor timer_;
  Descriptor stop_event_;
  Descriptor epoll_;
  std::unordered_map<int, std::shared_ptr<Descriptor>> connections_;
  std::deque<Reply> replies_;  ///< ordered by deadline, since the delay is fixed
  Clock::time_point timer_deadline_;
  std::atomic<int> accept_error_{0};
  std::thread thread_;
};

}  // namespace pooltune::workload
