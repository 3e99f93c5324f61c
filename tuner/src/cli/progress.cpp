#include "cli/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <string_view>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/output.hpp"
#include "domain/configuration.hpp"

namespace pooltune::cli {
namespace {

constexpr std::string_view clear_line = "\r\033[K";

std::size_t get_terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string format_remaining_time(Seconds remaining) {
  const auto seconds = static_cast<long>(std::ceil(std::max(remaining.count(), 1.0)));
  return seconds < 100 ? fmt::format("{} s left", seconds) : fmt::format("{} min left", (seconds + 30) / 60);
}

}  // namespace

ProgressDisplay::ProgressDisplay() : is_terminal_(is_terminal(STDERR_FILENO)) {}

ProgressDisplay::~ProgressDisplay() {
  if (is_terminal_) write_all(STDERR_FILENO, clear_line);
}

void ProgressDisplay::start_activity(const std::string& activity, Seconds remaining) {
  activity_ = replace_control_characters(activity);
  expected_end_ = Clock::now() + to_ticks(remaining);
  last_draw_time_ = {};
  refresh_display();
}

void ProgressDisplay::refresh_display() {
  const auto now = Clock::now();
  if (!is_terminal_ || now - last_draw_time_ < std::chrono::milliseconds(200)) return;
  last_draw_time_ = now;
  constexpr std::size_t cells = 20;
  fraction_ =
      std::clamp(Seconds(now - start_) / std::max(Seconds(expected_end_ - start_), Seconds(1e-3)), fraction_, 0.99);
  const std::string bar(static_cast<std::size_t>(fraction_ * cells), '#');
  const auto line = fmt::format("[{:-<{}}] {}  {}", bar, cells, format_remaining_time(expected_end_ - now), activity_);
  write_all(STDERR_FILENO, std::string(clear_line) + line.substr(0, get_terminal_width() - 1));
}

void ProgressDisplay::report_trial(const Measurement& trial) {
  if (is_terminal_) return;
  const auto result = trial->failure ? "failed"
                      : trial->score ? format_number(*trial->score)
                                     : format_number(trial->throughput.value_or(0)) + "/s";
  write_all(STDERR_FILENO, fmt::format("{}: {}{}\n", activity_, result, trial->host.disturbed ? " (disturbed)" : ""));
}

}  // namespace pooltune::cli
