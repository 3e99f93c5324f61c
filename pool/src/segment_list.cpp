#include "segment_list.hpp"

#include <sys/mman.h>

#include <new>

namespace pool::detail {
namespace {
constexpr std::size_t segment_bytes = SegmentList::slots_per_segment * sizeof(Slot);
}

void SegmentList::MunmapDeleter::operator()(Slot* slots) const noexcept {
  std::destroy_n(slots, slots_per_segment);
  munmap(slots, segment_bytes);
}

bool SegmentList::Segment::is_drained() const noexcept {
  for (std::uint64_t i = 0; i < slots_per_segment; ++i) {
    // Acquire pairs with the release in TicketQueue::pop(): the task has been moved out.
    if (slots.get()[i].sequence.load(std::memory_order_acquire) != Slot::get_emptied_sequence(first_ticket + i))
      return false;
  }
  return true;
}

Slot* SegmentList::open_write_segment(std::uint64_t first_ticket) {
  if (spare_.empty()) {
    void* memory =
        mmap(nullptr, segment_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    std::uninitialized_default_construct_n(static_cast<Slot*>(memory), slots_per_segment);
    spare_.push_front({std::unique_ptr<Slot, MunmapDeleter>(static_cast<Slot*>(memory))});
  }
  unread_.splice(unread_.end(), spare_, spare_.begin());
  unread_.back().first_ticket = first_ticket;
  return unread_.back().slots.get();
}

Slot* SegmentList::open_read_segment() noexcept {
  for (auto iterator = reading_.begin(); iterator != reading_.end();) {
    const auto segment = iterator++;
    // The most recently read segment is the most likely to be cached, so it is reused first.
    if (segment->is_drained()) spare_.splice(spare_.begin(), reading_, segment);
  }
  reading_.splice(reading_.end(), unread_, unread_.begin());
  return reading_.back().slots.get();
}

void SegmentList::free_excess_segments() noexcept {
  while (has_excess_segments()) spare_.pop_back();
}

}  // namespace pool::detail
