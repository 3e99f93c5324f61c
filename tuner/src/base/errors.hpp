#pragma once

#include <stdexcept>

namespace pooltune {

/// Invalid usage or input. The message names the option or file, the cause and the remedy. The base class is the one
/// that the public API documents; a plain std::invalid_argument from a library is not an InputError.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// The input was valid, but the measurement failed.
class MeasurementError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A termination signal was received.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted") {}
};

/// The time budget expired before the operation had a result.
class DeadlineExceeded : public std::runtime_error {
 public:
  DeadlineExceeded() : std::runtime_error("the time budget expired (--budget)") {}
};

/// Calls `parse`, a library function that reports invalid user input as std::invalid_argument.
template <class Parse>
auto rethrow_as_input_error(Parse parse) {
  try {
    return parse();
  } catch (const std::invalid_argument& error) {
    throw InputError(error.what());
  }
}

}  // namespace pooltune
