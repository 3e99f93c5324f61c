#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "pool/task.hpp"
#include "push_result.hpp"
#include "segment_list.hpp"
#include "spin.hpp"

namespace pool::detail {

/// A multi-producer, multi-consumer FIFO queue with an exact capacity. It is initially closed.
///
/// A producer claims the ticket at the tail and fills that slot; a consumer claims the ticket at the head and empties
/// that slot. The size is tail minus head, so the queue never spuriously reports full or empty. `closed_bit` is stored
/// in the tail's ticket word, so accepting a task and closing the queue are ordered by one atomic variable.
///
/// Each cursor caches a limit below which tickets can be claimed without reading the other cursor. A thread accesses a
/// segment only after it has claimed a ticket in it, and a segment is reused only after all its slots are emptied.
class TicketQueue {
 public:
  explicit TicketQueue(std::size_t capacity) noexcept;

  /// Calls `on_claimed` after the task is counted in size() but before it can be popped. After publishing the task,
  /// push() does not access the queue again, so the task may destroy the queue.
  template <class OnClaimed>
  PushResult push(Task& task, OnClaimed&& on_claimed) {
    next_tail_read_time = {};
    for (;;) {
      auto ticket = tail_.next_ticket.load(std::memory_order_acquire);
      if (ticket >= tail_.limit.load(std::memory_order_acquire)) [[unlikely]] {
        if ((ticket & closed_bit) != 0) return PushResult::closed;
        if (!raise_tail_limit(ticket)) return PushResult::full;
        continue;
      }
      Slot* slots = tail_.slots.load(std::memory_order_acquire);
      // seq_cst pairs with empty(): either a worker that is about to park sees this ticket, or `on_claimed` sees that
      // worker in the idle list.
      if (tail_.next_ticket.compare_exchange_strong(ticket, ticket + 1)) [[likely]] {
        on_claimed();
        Slot& slot = slots[ticket % SegmentList::slots_per_segment];
        __builtin_prefetch(&slots[(ticket + prefetch_distance) % SegmentList::slots_per_segment], 1);
        ::new (&slot.task) Task(std::move(task));
        slot.sequence.store(Slot::get_filled_sequence(ticket), std::memory_order_release);
        return PushResult::done;
      }
      back_off(tail_, ticket);
    }
  }

  /// Moves the oldest task into `task`, which must be empty. Returns false only if the queue was empty.
  bool pop(Task& task) {
    for (;;) {
      auto ticket = head_.next_ticket.load(std::memory_order_acquire);
      if (ticket >= head_.limit.load(std::memory_order_acquire)) [[unlikely]] {
        if (!raise_head_limit(ticket)) return false;
        continue;
      }
      Slot* slots = head_.slots.load(std::memory_order_acquire);
      // seq_cst pairs with raise_tail_limit(): either a producer that is about to block sees the freed capacity, or
      // this consumer sees that producer in the wait list.
      if (head_.next_ticket.compare_exchange_strong(ticket, ticket + 1)) [[likely]] {
        Slot& slot = slots[ticket % SegmentList::slots_per_segment];

        if (slot.sequence.load(std::memory_order_acquire) != Slot::get_filled_sequence(ticket)) [[unlikely]] {
          wait_until_filled(slot, ticket);
        }
        ::new (&task) Task(std::move(slot.task));
        slot.sequence.store(Slot::get_emptied_sequence(ticket), std::memory_order_release);
        return true;
      }
      back_off(head_, ticket);
    }
  }

  std::size_t size() const noexcept;
  bool empty() const noexcept { return size() == 0; }

  void open() noexcept { tail_.next_ticket.fetch_and(~closed_bit); }
  void close() noexcept { tail_.next_ticket.fetch_or(closed_bit); }
  bool close_if_empty() noexcept;

  bool has_excess_segments() const noexcept { return has_excess_segments_.load(std::memory_order_relaxed); }
  void free_excess_segments();

 private:
  static constexpr std::uint64_t closed_bit = std::uint64_t{1} << 63;
  /// The number of slots that a producer prefetches ahead: one cache miss takes about as long as 16 empty tasks.
  static constexpr std::uint64_t prefetch_distance = 16;

  /// `slots` changes only when `next_ticket` has reached `segment_end`, so a thread whose compare-exchange on
  /// `next_ticket` succeeds has read the `slots` of its ticket's segment.
  struct alignas(destructive_interference_size) Cursor {
    std::atomic<std::uint64_t> next_ticket{0};
    std::atomic<std::uint64_t> limit{0};  ///< a stale value can only be too low, which is safe
    std::atomic<Slot*> slots{nullptr};
    std::atomic<std::uint64_t> segment_end{0};
  };

  bool raise_tail_limit(std::uint64_t ticket);
  bool raise_head_limit(std::uint64_t ticket);
  template <class OpenSegment>
  void raise_limit(Cursor& cursor, std::uint64_t ticket, std::uint64_t bound, OpenSegment&& open_segment);
  static void wait_until_filled(const Slot& slot, std::uint64_t ticket);
  static void back_off(const Cursor& cursor, std::uint64_t last_seen_ticket);

  /// The earliest time at which this thread may read the tail again. push() resets it, because a thread that consumes
  /// its own tasks has no other producer to wait for.
  static inline thread_local constinit Clock::time_point next_tail_read_time{};

  Cursor tail_;
  Cursor head_;
  const std::uint64_t capacity_;
  std::mutex segments_mutex_;
  SegmentList segments_;
  std::atomic<bool> has_excess_segments_{false};
};

}  // namespace pool::detail
