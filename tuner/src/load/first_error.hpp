#pragma once

#include <exception>
#include <mutex>
#include <optional>
#include <string>

namespace pooltune::load {

/// The first exception on any of a trial's threads.
class FirstError {
 public:
  void record_exception(const std::exception_ptr& error);
  bool has_error() const;
  /// Throws MeasurementError with its message.
  void throw_if_set() const;

 private:
  mutable std::mutex mutex_;
  std::optional<std::string> message_;
};

}  // namespace pooltune::load
