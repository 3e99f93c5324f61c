#pragma once

// The state shared by a submitted task and its future. Implementation detail: not part of the public API.

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <type_traits>
#include <utility>
#include <variant>

#include "pool/deadline.hpp"

namespace pool::detail {

class Core;
class ErrorSink;

/// The phase transitions from `queued` to `running` to `done`, or from `queued` directly to `cancelled` or `dropped`.
/// The thread that performs the transition from `queued` owns the callable. The task and the future each hold one
/// reference; releasing the last reference deletes the object.
class Completion {
 public:
  explicit Completion(const Core* pool) noexcept : pool_(pool) {}
  Completion(const Completion&) = delete;
  Completion& operator=(const Completion&) = delete;
  virtual ~Completion();

  bool is_ready() const noexcept { return get_phase() >= done; }
  void wait();
  bool wait_until(Clock::time_point deadline);
  bool cancel();

  void run_task();
  void mark_dropped() noexcept { try_transition_from_queued(dropped); }
  /// Releases the task's reference, whether or not the task ran. A task that is still `queued` becomes `dropped`.
  void release_task_reference() noexcept;
  void release_reference() noexcept {
    if (reference_count_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
  }

 protected:
  void throw_if_failed();

 private:
  enum Phase : std::uint32_t { queued, running, done, cancelled, dropped };
  static constexpr std::uint32_t waiter_bit = 8;  ///< set in `state_word_` by a waiter that needs a futex wake-up

  virtual void invoke_task(bool keep_result) = 0;
  virtual void destroy_callable() noexcept = 0;
  virtual void request_stop() noexcept = 0;

  Phase get_phase() const noexcept {
    return static_cast<Phase>(state_word_.load(std::memory_order_acquire) & ~waiter_bit);
  }
  bool try_transition_from_queued(Phase next_phase) noexcept;
  bool spin_until_ready() const;
  bool sleep_until(Clock::time_point deadline);

  std::atomic<std::uint32_t> state_word_{queued};
  std::atomic<std::uint32_t> reference_count_{2};
  const Core* pool_;  ///< may dangle: dereferenced only if it equals the calling worker's pool
  std::exception_ptr error_;
  std::shared_ptr<const ErrorSink> error_sink_;  ///< receives `error_` if `Future::get` never rethrows it
};

struct ReferenceDeleter {
  void operator()(Completion* completion) const noexcept { completion->release_reference(); }
};
template <class State>
using CompletionPtr = std::unique_ptr<State, ReferenceDeleter>;

template <class T>
class Result : public Completion {
 public:
  using Completion::Completion;

  T take_value() {
    throw_if_failed();
    if constexpr (std::is_reference_v<T>) {
      return static_cast<T>(**value_);
    } else if constexpr (!std::is_void_v<T>) {
      return std::move(*value_);
    }
  }

 protected:
  template <class Invoker>
  void store_result(Invoker&& invoke_callable) {
    if constexpr (std::is_void_v<T>) {
      invoke_callable();
    } else if constexpr (std::is_reference_v<T>) {
      auto&& value = invoke_callable();
      value_ = std::addressof(value);
    } else {
      value_.emplace(invoke_callable());
    }
  }

 private:
  using Value = std::conditional_t<std::is_reference_v<T>, std::add_pointer_t<T>, T>;
  std::optional<std::conditional_t<std::is_void_v<T>, std::monostate, Value>> value_;
};

/// A callable that requires a std::stop_token. One that is also invocable with no argument, such as the result of
/// std::bind, is invoked with none.
template <class F>
concept Stoppable = !std::invocable<std::decay_t<F>&> && std::invocable<std::decay_t<F>&, std::stop_token>;

template <class F>
concept Runnable = std::invocable < std::decay_t<F>
& > || Stoppable<F>;

template <class F>
using ResultOf = typename std::conditional_t<Stoppable<F>, std::invoke_result<std::decay_t<F>&, std::stop_token>,
                                             std::invoke_result<std::decay_t<F>&>>::type;

/// A per-task stop source. A stop request on `pool_stop_token` is forwarded to it.
class LinkedStopSource {
 public:
  explicit LinkedStopSource(const std::stop_token& pool_stop_token)
      : stop_callback_(pool_stop_token, StopForwarder{source_}) {}
  std::stop_source& get_source() noexcept { return source_; }

 private:
  struct StopForwarder {
    void operator()() noexcept { source.request_stop(); }
    std::stop_source source;
  };
  std::stop_source source_;
  std::stop_callback<StopForwarder> stop_callback_;
};

struct NoStopSource {
  explicit NoStopSource(const std::stop_token&) noexcept {}
};

/// Stores the callable and its result in one allocation.
template <class Callable>
class PackagedTask final : public Result<ResultOf<Callable>> {
 public:
  template <class F>
  PackagedTask(F&& callable, const Core* pool, const std::stop_token& pool_stop_token)
      : Result<ResultOf<Callable>>(pool),
        callable_(std::in_place, std::forward<F>(callable)),
        stop_source_(pool_stop_token) {}

 private:
  decltype(auto) invoke_callable() {
    if constexpr (Stoppable<Callable>) {
      return std::invoke(*callable_, stop_source_.get_source().get_token());
    } else {
      return std::invoke(*callable_);
    }
  }
  void invoke_task(bool keep_result) override {
    if (keep_result) {
      this->store_result([this]() -> decltype(auto) { return invoke_callable(); });
    } else {
      static_cast<void>(invoke_callable());
    }
  }
  void destroy_callable() noexcept override { callable_.reset(); }
  void request_stop() noexcept override {
    if constexpr (Stoppable<Callable>) stop_source_.get_source().request_stop();
  }

  std::optional<Callable> callable_;
  [[no_unique_address]] std::conditional_t<Stoppable<Callable>, LinkedStopSource, NoStopSource> stop_source_;
};

/// The callable that is enqueued for a PackagedTask. It holds the task's reference to the Completion.
class PackagedTaskRunner {
 public:
  explicit PackagedTaskRunner(Completion* completion) noexcept : completion_(completion) {}
  void operator()() { completion_->run_task(); }
  void abandon_future() noexcept { completion_->mark_dropped(); }

 private:
  struct TaskReferenceDeleter {
    void operator()(Completion* completion) const noexcept { completion->release_task_reference(); }
  };
  std::unique_ptr<Completion, TaskReferenceDeleter> completion_;
};

}  // namespace pool::detail
