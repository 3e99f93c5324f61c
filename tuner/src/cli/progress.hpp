#pragma once

#include <string>

#include "application/progress.hpp"

namespace pooltune::cli {

/// On standard error: a bar with the time left if that is a terminal, and otherwise a line for each finished trial.
class ProgressDisplay final : public application::Progress {
 public:
  ProgressDisplay();
  ~ProgressDisplay() override;

  void start_activity(const std::string& activity, Seconds remaining) override;
  void refresh_display() override;
  void report_trial(const Measurement& trial) override;

 private:
  const bool is_terminal_;
  const Clock::time_point start_ = Clock::now();
  Clock::time_point expected_end_;
  Clock::time_point last_draw_time_;
  double fraction_ = 0;  ///< never decreases, although the estimated end may move
  std::string activity_;
};

}  // namespace pooltune::cli
