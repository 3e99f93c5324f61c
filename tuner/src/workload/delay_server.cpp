#include "workload/delay_server.hpp"

#include <netinet/tcp.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/timerfd.h>

#include <array>

namespace pooltune::workload {
namespace {

Descriptor open_socket(int flags) {
  Descriptor descriptor(check_syscall(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | flags, 0), "cannot open a socket"));
  const int enabled = 1;
  setsockopt(descriptor.get(), IPPROTO_TCP, TCP_NODELAY, &enabled, sizeof(enabled));
  // Closing resets the connection, so that thousands of trials' ports do not linger in TIME_WAIT.
  const linger abortive_close{.l_onoff = 1, .l_linger = 0};
  setsockopt(descriptor.get(), SOL_SOCKET, SO_LINGER, &abortive_close, sizeof(abortive_close));
  return descriptor;
}

}  // namespace

DelayServer::DelayServer(Seconds delay)
    : delay_(to_ticks(delay)),
      listener_(open_socket(SOCK_NONBLOCK)),
      timer_(check_syscall(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), "cannot create a timer")),
      stop_event_(check_syscall(eventfd(0, EFD_CLOEXEC), "cannot create an eventfd")),
      epoll_(check_syscall(epoll_create1(EPOLL_CLOEXEC), "cannot create an epoll instance")) {
  address_.sin_family = AF_INET;
  address_.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t length = sizeof(address_);
  auto* address = reinterpret_cast<sockaddr*>(&address_);
  check_syscall(bind(listener_.get(), address, length), "cannot bind to the loopback address");
  check_syscall(getsockname(listener_.get(), address, &length), "cannot read the server's port");
  check_syscall(listen(listener_.get(), SOMAXCONN), "cannot listen on the loopback address");
  for (const auto* source : {&listener_, &timer_, &stop_event_})
    check_syscall(register_descriptor(source->get()) ? 0 : -1, "cannot register a descriptor with epoll");
  thread_ = std::thread([this] { run_event_loop(); });
}

DelayServer::~DelayServer() {
  eventfd_write(stop_event_.get(), 1);
  thread_.join();
}

Descriptor DelayServer::open_connection() const {
  auto connection = open_socket(0);
  check_syscall(connect(connection.get(), reinterpret_cast<const sockaddr*>(&address_), sizeof(address_)),
                "cannot connect to the built-in server");
  // The kernel completes a connection even if the server has no descriptor left to accept it. The server
  // therefore acknowledges each accepted connection with one byte.
  pollfd readable{.fd = connection.get(), .events = POLLIN, .revents = 0};
  char acknowledgement = 0;
  while (poll(&readable, 1, 50) < 1) {
    if (const int error = accept_error_.load(); error != 0) {
      throw std::system_error(error, std::generic_category(), "the built-in server cannot accept a connection");
    }
  }
  check_syscall(recv(connection.get(), &acknowledgement, 1, 0), "the built-in server dropped a connection");
  return connection;
}

/// Edge-triggered, so that a connection which cannot be accepted for lack of descriptors does not spin the thread.
bool DelayServer::register_descriptor(int descriptor) const noexcept {
  epoll_event event{.events = EPOLLIN | EPOLLET, .data = {.fd = descriptor}};
  return epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, descriptor, &event) == 0;
}

void DelayServer::run_event_loop() noexcept {
  std::array<epoll_event, 256> ready{};
  for (;;) {
    const int count = epoll_wait(epoll_.get(), ready.data(), static_cast<int>(ready.size()), -1);
    for (int i = 0; i < count; ++i) {
      const int source = ready[i].data.fd;
      if (source == stop_event_.get()) return;
      if (source == listener_.get()) {
        accept_connections();
      } else if (source != timer_.get()) {
        read_request(source);
      }
    }
    send_due_replies();
  }
}

void DelayServer::accept_connections() {
  while (Descriptor connection{accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)}) {
    const int descriptor = connection.get();
    if (!register_descriptor(descriptor)) continue;
    connections_[descriptor] = std::make_shared<Descriptor>(std::move(connection));
    send(descriptor, "!", 1, MSG_NOSIGNAL);
  }
  accept_error_ = errno == EAGAIN ? 0 : errno;
}

void DelayServer::read_request(int connection) {
  char request = 0;
  const auto count = recv(connection, &request, 1, 0);
  if (count == 1) {
    replies_.push_back({Clock::now() + delay_, connections_[connection]});
  } else if (count == 0 || errno != EAGAIN) {
    connections_.erase(connection);
  }
}

void DelayServer::send_due_replies() {
  for (; !replies_.empty() && replies_.front().deadline <= Clock::now(); replies_.pop_front()) {
    if (const auto connection = replies_.front().connection.lock()) send(connection->get(), "!", 1, MSG_NOSIGNAL);
  }
  if (replies_.empty() || replies_.front().deadline == timer_deadline_) return;
  timer_deadline_ = replies_.front().deadline;
  const auto nanoseconds = std::chrono::nanoseconds(timer_deadline_.time_since_epoch()).count();
  const itimerspec expiration{.it_interval = {},
                              .it_value = {nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000}};
  timerfd_settime(timer_.get(), TFD_TIMER_ABSTIME, &expiration, nullptr);
}

}  // namespace pooltune::workload
