#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

namespace pool {

/// A move-only `void()` callable. A nothrow-movable callable of at most `inline_bytes` is stored inline, so enqueueing
/// it does not allocate; any other is stored on the heap.
class Task {
 public:
  static constexpr std::size_t inline_bytes = 48;

  Task() noexcept = default;

  template <class F, class Callable = std::decay_t<F>>
  requires(!std::same_as<Callable, Task> && std::invocable<Callable&>)
      Task(F&& callable) {  // NOLINT(bugprone-forwarding-reference-overload): the constraint excludes Task
    if constexpr (fits_inline<Callable>) {
      emplace<Callable>(std::forward<F>(callable));
    } else {
      emplace<HeapCallable<Callable>>(HeapCallable<Callable>{std::make_unique<Callable>(std::forward<F>(callable))});
    }
  }

  Task(Task&& other) noexcept : storage_(other.storage_) { finish_move(other); }
  Task& operator=(Task&& other) noexcept {
    if (this != &other) {
      reset();
      storage_ = other.storage_;
      finish_move(other);
    }
    return *this;
  }
  ~Task() { reset(); }

  explicit operator bool() const noexcept { return operations_ != nullptr; }

  /// Throws std::bad_function_call if the task is empty.
  void operator()() {
    if (operations_ == nullptr) throw std::bad_function_call();
    operations_->run(storage_.data());
  }

  /// Fails the task's future, if it has one, with pool::Dropped. The task can still be called.
  void abandon() noexcept {
    if (operations_ != nullptr && operations_->abandon != nullptr) operations_->abandon(storage_.data());
  }

  void reset() noexcept {
    const auto* operations = std::exchange(operations_, nullptr);
    if (operations != nullptr && operations->destroy != nullptr) operations->destroy(storage_.data());
  }

 private:
  /// A null `relocate` means that a byte copy suffices. A null `destroy` or `abandon` is a no-op.
  struct Operations {
    void (*run)(void*) = nullptr;
    void (*relocate)(void* source, void* destination) = nullptr;
    void (*destroy)(void*) = nullptr;
    void (*abandon)(void*) = nullptr;
  };

  template <class Callable>
  struct HeapCallable {
    void operator()() { static_cast<void>(std::invoke(*callable)); }
    std::unique_ptr<Callable> callable;
  };

  template <class Callable>
  static constexpr bool fits_inline = std::is_nothrow_move_constructible_v<Callable> && sizeof(Callable) <= inline_bytes
                                      && alignof(Callable) <= alignof(void*);

  template <class Callable>
  static Callable& cast_storage(void* storage) noexcept {
    return *std::launder(static_cast<Callable*>(storage));
  }

  template <class Callable>
  static constexpr Operations make_operations() {
    Operations operations;
    operations.run = [](void* storage) { static_cast<void>(std::invoke(cast_storage<Callable>(storage))); };
    if constexpr (!std::is_trivially_copyable_v<Callable>) {
      operations.relocate = [](void* source, void* destination) {
        ::new (destination) Callable(std::move(cast_storage<Callable>(source)));
        std::destroy_at(&cast_storage<Callable>(source));
      };
      operations.destroy = [](void* storage) { std::destroy_at(&cast_storage<Callable>(storage)); };
    }
    if constexpr (requires(Callable & callable) { callable.abandon_future(); }) {
      operations.abandon = [](void* storage) { cast_storage<Callable>(storage).abandon_future(); };
    }
    return operations;
  }

  template <class Callable, class F>
  void emplace(F&& callable) {
    static constexpr Operations operations = make_operations<Callable>();
    ::new (static_cast<void*>(storage_.data())) Callable(std::forward<F>(callable));
    operations_ = &operations;
  }

  /// Completes a move after `storage_` has been copied from `other`. Only a callable that is not trivially copyable
  /// needs `relocate`.
  void finish_move(Task& other) noexcept {
    operations_ = std::exchange(other.operations_, nullptr);
    if (operations_ != nullptr && operations_->relocate != nullptr) [[unlikely]] {
      operations_->relocate(other.storage_.data(), storage_.data());
    }
  }

  alignas(void*) std::array<std::byte, inline_bytes> storage_{};
  const Operations* operations_ = nullptr;
};

}  // namespace pool
