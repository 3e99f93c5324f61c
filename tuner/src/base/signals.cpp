#include "base/signals.hpp"

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string_view>

#include "base/errors.hpp"

namespace pooltune {
namespace {

std::atomic<bool> interrupt_flag{false};
std::atomic<int> deferral_count{0};

void handle_termination_signal(int) {
  interrupt_flag = true;
  if (deferral_count > 0) return;
  constexpr std::string_view message = "pooltune: interrupted\n";
  if (pollfd error_stream{STDERR_FILENO, POLLOUT, 0}; poll(&error_stream, 1, 0) > 0) {
    [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  }
  _exit(130);
}

}  // namespace

void install_signal_handlers() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    // nohup ignores SIGHUP on purpose.
    if (std::signal(signal, handle_termination_signal) == SIG_IGN && signal == SIGHUP) std::signal(signal, SIG_IGN);
  }
  // A handler rather than SIG_IGN, which child processes would inherit.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, [](int) {});
}

DeferredInterrupts::DeferredInterrupts() noexcept { ++deferral_count; }

DeferredInterrupts::~DeferredInterrupts() { --deferral_count; }

bool is_interrupted() noexcept { return interrupt_flag.load(); }

void throw_if_interrupted() {
  if (is_interrupted()) throw Interrupted();
}

}  // namespace pooltune
