#include "error_sink.hpp"

#include <cstdio>

namespace pool::detail {
namespace {
thread_local const ErrorSink* current_sink = nullptr;
}

ErrorSink::Scope::Scope(const ErrorSink& sink) noexcept : previous_sink_(std::exchange(current_sink, &sink)) {}

ErrorSink::Scope::~Scope() { current_sink = previous_sink_; }

std::shared_ptr<const ErrorSink> ErrorSink::get_current() {
  return current_sink != nullptr ? current_sink->shared_from_this() : std::make_shared<ErrorSink>("pool", nullptr);
}

void ErrorSink::report_error(const std::exception_ptr& error) const noexcept {
  if (!handler_) return print_error(error);
  try {
    handler_(error);
  } catch (...) {
    print_error(error);
    if (std::current_exception() != error) print_error(std::current_exception());
  }
}

void ErrorSink::print_error(const std::exception_ptr& error) const noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& exception) {
    std::fprintf(stderr, "%s: unhandled exception: %s\n", pool_name_.c_str(), exception.what());
  } catch (...) {
    std::fprintf(stderr, "%s: unhandled exception that is not a std::exception\n", pool_name_.c_str());
  }
}

}  // namespace pool::detail
