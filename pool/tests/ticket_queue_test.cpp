#include "ticket_queue.hpp"

#include <deque>
#include <random>

#include "support.hpp"

namespace pool::test {
namespace {

TEST(TicketQueue, MatchesStdDequeOnRandomOperations) {
  for (const std::size_t capacity : {1, 5, 1024, 3000}) {
    std::mt19937 generator(static_cast<unsigned>(capacity));
    detail::TicketQueue queue(capacity);
    queue.open();
    std::deque<int> expected_queue;
    int last_executed_step = 0;
    for (int step = 0; step < 60'000; ++step) {
      // Long phases make the queue cross segment boundaries both when full and when empty.
      const bool is_filling = step / 7000 % 2 == 0;
      Task task;
      if (generator() % 10 < (is_filling ? 8U : 2U)) {
        task = [&last_executed_step, step] { last_executed_step = step; };
        const bool has_capacity = expected_queue.size() < capacity;
        ASSERT_EQ(queue.push(task, [] {}), has_capacity ? detail::PushResult::done : detail::PushResult::full);
        if (has_capacity) expected_queue.push_back(step);
      } else if (queue.pop(task)) {
        task();
        ASSERT_EQ(last_executed_step, expected_queue.at(0));
        expected_queue.pop_front();
      } else {
        ASSERT_TRUE(expected_queue.empty());
        queue.free_excess_segments();
      }
      ASSERT_EQ(queue.size(), expected_queue.size());
    }
  }
}

TEST(Task, DestroysCapturesExactlyOnceWithInlineOrHeapStorage) {
  const auto captured_value = std::make_shared<int>();
  {
    Task inline_task([captured_value] {});
    Task heap_task([captured_value, padding = std::array<char, 100>{}] { static_cast<void>(padding); });
    EXPECT_EQ(captured_value.use_count(), 3);
    inline_task = std::move(heap_task);
    EXPECT_EQ(captured_value.use_count(), 2);
  }
  EXPECT_EQ(captured_value.use_count(), 1);
}

}  // namespace
}  // namespace pool::test
