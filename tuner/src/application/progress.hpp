#pragma once

#include <string>

#include "base/units.hpp"
#include "domain/measurement.hpp"

namespace pooltune::application {

/// Receives a run's progress. This base class ignores it.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  virtual ~Progress() = default;

  /// `remaining` is an estimate of the time until the whole run ends.
  virtual void start_activity(const std::string& /*activity*/, Seconds /*remaining*/) {}
  /// Called many times a second.
  virtual void refresh_display() {}
  virtual void report_trial(const Measurement& /*trial*/) {}
};

}  // namespace pooltune::application
