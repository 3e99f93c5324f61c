#pragma once

#include <exception>
#include <memory>
#include <string>
#include <utility>

#include "pool/options.hpp"

namespace pool::detail {

/// Receives a pool's unhandled exceptions. A future may keep it alive after the pool is destroyed.
class ErrorSink : public std::enable_shared_from_this<ErrorSink> {
 public:
  /// Sets the calling thread's current sink for the lifetime of this object, while the thread runs a pool's tasks.
  class Scope {
   public:
    explicit Scope(const ErrorSink& sink) noexcept;
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    const ErrorSink* previous_sink_;
  };

  ErrorSink(std::string pool_name, ErrorHandler handler)
      : pool_name_(std::move(pool_name)), handler_(std::move(handler)) {}

  /// Returns the calling thread's current sink or, outside any Scope, a sink that prints to standard error.
  static std::shared_ptr<const ErrorSink> get_current();

  void report_error(const std::exception_ptr& error) const noexcept;

  /// Invokes `callback` if it is non-empty, and passes any exception to `report_error`.
  template <class Callback, class... Arguments>
  void invoke_and_report(Callback& callback, const Arguments&... arguments) const noexcept {
    try {
      if (callback) callback(arguments...);
    } catch (...) {
      report_error(std::current_exception());
    }
  }

 private:
  void print_error(const std::exception_ptr& error) const noexcept;

  std::string pool_name_;
  ErrorHandler handler_;
};

}  // namespace pool::detail
