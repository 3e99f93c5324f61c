#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>

#include "pool/task.hpp"
#include "spin.hpp"

namespace pool::detail {

/// Storage for one queued task. `sequence` encodes the ticket and whether the slot is filled or emptied, so a reused
/// slot needs no reset.
struct alignas(cache_line_size) Slot {
  static constexpr std::uint64_t get_filled_sequence(std::uint64_t ticket) noexcept { return 2 * ticket + 1; }
  static constexpr std::uint64_t get_emptied_sequence(std::uint64_t ticket) noexcept { return 2 * ticket + 2; }

  std::atomic<std::uint64_t> sequence{0};
  Task task;
};
static_assert(sizeof(Slot) == cache_line_size);

/// TicketQueue's storage: arrays of slots that are written in order, read in order, then reused. Segments come from
/// mmap instead of malloc, so that freeing them after a burst returns the memory to the kernel. Not thread-safe.
class SegmentList {
 public:
  static constexpr std::uint64_t slots_per_segment = 1024;

  /// Returns the slots for the `slots_per_segment` tickets that start at `first_ticket`.
  Slot* open_write_segment(std::uint64_t first_ticket);
  /// Returns the slots of the oldest unread segment. Every ticket of the previous segment must have been claimed.
  Slot* open_read_segment() noexcept;

  /// Whether there are more spare segments than the one that a steady, low task rate reuses.
  bool has_excess_segments() const noexcept { return spare_.size() > 1; }
  void free_excess_segments() noexcept;

 private:
  struct MunmapDeleter {
    void operator()(Slot* slots) const noexcept;
  };
  struct Segment {
    bool is_drained() const noexcept;

    std::unique_ptr<Slot, MunmapDeleter> slots;
    std::uint64_t first_ticket = 0;
  };

  std::list<Segment> unread_;
  std::list<Segment> reading_;  ///< the current segment, and earlier ones from which a consumer is still moving a task
  std::list<Segment> spare_;
};

}  // namespace pool::detail
