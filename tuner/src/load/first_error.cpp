#include "load/first_error.hpp"

#include "base/errors.hpp"

namespace pooltune::load {

void FirstError::record_exception(const std::exception_ptr& error) {
  const std::lock_guard lock(mutex_);
  if (message_) return;
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& exception) {
    message_ = exception.what();
  } catch (...) {
    message_ = "the task threw something that is not a std::exception";
  }
}

bool FirstError::has_error() const {
  const std::lock_guard lock(mutex_);
  return message_.has_value();
}

void FirstError::throw_if_set() const {
  const std::lock_guard lock(mutex_);
  if (message_) throw MeasurementError(*message_);
}

}  // namespace pooltune::load
