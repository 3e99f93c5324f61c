#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "pool/deadline.hpp"

namespace pool::detail {

/// A list of blocked threads. Each waits on its own futex until another thread wakes it.
///
/// No wake-up is lost if both sides store and then load, with sequential consistency. A waiter registers in the list,
/// then checks its condition, then blocks. A waker changes the condition, then checks `empty()`. The side whose store
/// is second in the total order sees the other side's store.
class WaitList {
 public:
  enum class Order { newest_first, oldest_first };

  /// A list node, registered from construction until a wake-up, `unregister` or destruction.
  class Waiter {
   public:
    explicit Waiter(WaitList& list);
    Waiter(const Waiter&) = delete;
    Waiter& operator=(const Waiter&) = delete;
    ~Waiter() { unregister(); }

    bool is_woken() const noexcept { return state_.load(std::memory_order_acquire) != waiting; }
    /// Returns false if `deadline` expires before a wake-up.
    bool sleep_until(Clock::time_point deadline);
    /// Returns true if `wake_one` selected this waiter. The caller must then handle the event that the wake-up
    /// signalled, or forward the wake-up.
    bool unregister();

   private:
    friend class WaitList;
    enum State : std::uint32_t { waiting, selected, released };

    WaitList& list_;
    Waiter* older_ = nullptr;
    Waiter* newer_ = nullptr;
    std::atomic<std::uint32_t> state_{waiting};
  };

  explicit WaitList(Order order) noexcept : order_(order) {}

  std::size_t size() const noexcept { return size_.load(); }
  bool empty() const noexcept { return size() == 0; }
  /// Returns false if the list was empty.
  bool wake_one();
  void wake_all();

 private:
  void remove_waiter(Waiter& waiter, Waiter::State state) noexcept;

  std::atomic<std::size_t> size_{0};
  const Order order_;
  std::mutex mutex_;
  Waiter* oldest_ = nullptr;
  Waiter* newest_ = nullptr;
};

}  // namespace pool::detail
