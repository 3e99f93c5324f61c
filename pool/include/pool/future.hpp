#pragma once

#include <chrono>
#include <future>
#include <memory>
#include <utility>

#include "pool/completion.hpp"
#include "pool/deadline.hpp"
#include "pool/errors.hpp"

namespace pool {

/// The result of a submitted task. It always completes: with the value, the task's exception, pool::Cancelled or
/// pool::Dropped. The destructor does not block. An exception that `get` never rethrows is passed to the error handler.
template <class T>
class Future {
 public:
  Future() = default;
  explicit Future(detail::CompletionPtr<detail::Result<T>> result) : result_(std::move(result)) {}

  /// False after `get` has been called.
  bool valid() const noexcept { return result_ != nullptr; }
  bool ready() const { return get_state().is_ready(); }

  /// Throws pool::Deadlock if called on a worker of the task's pool when no worker is available to run the task.
  void wait() const { get_state().wait(); }

  template <class Rep, class Period>
  std::future_status wait_for(std::chrono::duration<Rep, Period> timeout) const {
    return get_state().wait_until(detail::compute_deadline(timeout)) ? std::future_status::ready
                                                                     : std::future_status::timeout;
  }

  template <class AnyClock, class Duration>
  std::future_status wait_until(std::chrono::time_point<AnyClock, Duration> deadline) const {
    using FloatDuration = std::chrono::duration<long double>;
    return wait_for(FloatDuration(deadline.time_since_epoch()) - FloatDuration(AnyClock::now().time_since_epoch()));
  }

  /// Blocks until completion, then returns the value or throws. It can be called at most once.
  T get() {
    wait();
    const auto result = std::move(result_);
    return result->take_value();
  }

  /// Returns true if the task had not started; it then never runs. For a running task, requests a stop through its
  /// std::stop_token and returns false.
  bool cancel() { return get_state().cancel(); }

 private:
  detail::Result<T>& get_state() const {
    if (!valid()) throw std::future_error(std::future_errc::no_state);
    return *result_;
  }

  detail::CompletionPtr<detail::Result<T>> result_;
};

}  // namespace pool
