#include "ticket_queue.hpp"

#include <algorithm>
#include <thread>

namespace pool::detail {

using namespace std::chrono_literals;

TicketQueue::TicketQueue(std::size_t capacity) noexcept : capacity_(std::min<std::uint64_t>(capacity, closed_bit)) {
  close();
}

template <class OpenSegment>
void TicketQueue::raise_limit(Cursor& cursor, std::uint64_t ticket, std::uint64_t bound, OpenSegment&& open_segment) {
  if (ticket == cursor.segment_end.load(std::memory_order_acquire)) {
    const std::lock_guard lock(segments_mutex_);
    if (ticket == cursor.segment_end.load(std::memory_order_relaxed)) {
      cursor.slots.store(open_segment(), std::memory_order_release);
      cursor.segment_end.store(ticket + SegmentList::slots_per_segment, std::memory_order_release);
      has_excess_segments_.store(segments_.has_excess_segments(), std::memory_order_relaxed);
    }
  }
  cursor.limit.store(std::min(bound, cursor.segment_end.load(std::memory_order_acquire)), std::memory_order_release);
}

bool TicketQueue::raise_tail_limit(std::uint64_t ticket) {
  // `ticket` was read from the tail before the head is read here, and the tail only increases. So if `ticket` >=
  // `bound`, the queue was full when the head was read.
  const auto bound = head_.next_ticket.load() + capacity_;
  if (ticket >= bound) return false;
  raise_limit(tail_, ticket, bound, [&] { return segments_.open_write_segment(ticket); });
  return true;
}

/// Each read of the tail takes its cache line out of the producer's exclusive state. So a consumer that keeps up with a
/// stream of very short tasks reads the tail only every 3 us and pops in batches, which is four times faster. A read
/// that finds at most one task imposes no delay, so an isolated task is never delayed.
bool TicketQueue::raise_head_limit(std::uint64_t ticket) {
  const bool has_reached_cached_tail = ticket != head_.segment_end.load(std::memory_order_relaxed);
  if (has_reached_cached_tail && next_tail_read_time != Clock::time_point())
    spin_until(next_tail_read_time, [] { return false; });
  const auto bound = tail_.next_ticket.load() & ~closed_bit;
  next_tail_read_time = bound > ticket + 1 ? Clock::now() + 3us : Clock::time_point();
  if (ticket >= bound) return false;
  raise_limit(head_, ticket, bound, [&] { return segments_.open_read_segment(); });
  return true;
}

std::size_t TicketQueue::size() const noexcept {
  const auto head = head_.next_ticket.load();
  return std::min((tail_.next_ticket.load() & ~closed_bit) - head, capacity_);
}

bool TicketQueue::close_if_empty() noexcept {
  auto tail = head_.next_ticket.load();
  return tail_.next_ticket.compare_exchange_strong(tail, tail | closed_bit);
}

void TicketQueue::free_excess_segments() {
  const std::lock_guard lock(segments_mutex_);
  segments_.free_excess_segments();
  has_excess_segments_.store(false, std::memory_order_relaxed);
}

void TicketQueue::wait_until_filled(const Slot& slot, std::uint64_t ticket) {
  wait_with_backoff([&] { return slot.sequence.load(std::memory_order_acquire) == Slot::get_filled_sequence(ticket); });
}

/// Transferring a cache line between cores takes 100 ns or more. While other threads advance `cursor` faster than that,
/// contending with them would only reduce total throughput, so a thread whose compare-exchange failed backs off
/// exponentially, for 1 us to 85 us in total. It spins, because a yield costs a whole time slice when long tasks occupy
/// every CPU.
void TicketQueue::back_off(const Cursor& cursor, std::uint64_t last_seen_ticket) {
  for (std::chrono::nanoseconds delay = 1us; delay <= 64us; delay *= 4) {
    spin_for(delay);
    const auto current_ticket = cursor.next_ticket.load(std::memory_order_relaxed);
    if (current_ticket - std::exchange(last_seen_ticket, current_ticket) < static_cast<std::uint64_t>(delay / 80ns))
      return;
  }
}

}  // namespace pool::detail
