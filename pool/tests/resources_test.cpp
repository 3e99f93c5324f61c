// Memory use and wake-ups of an idle pool, and a long stress test for lost tasks.
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "support.hpp"

namespace pool::test {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;

std::int64_t get_resident_bytes() {
  std::int64_t page_count = 0;
  std::ifstream("/proc/self/statm") >> page_count >> page_count;
  return page_count * sysconf(_SC_PAGESIZE);
}

TEST(Resources, UnusedQueueCapacityAllocatesNoMemory) {
  const auto get_heap_bytes = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const auto resident_baseline = get_resident_bytes();
  const auto heap_baseline = get_heap_bytes();
  const ThreadPool workers({.core = 2, .queue = Queue::bounded(1'000'000'000), .prestart = true});
  EXPECT_LT(get_heap_bytes() - heap_baseline, 256U * 1024);
  // Queue segments come from mmap, which mallinfo2 does not count. The bound allows for huge pages in worker stacks.
  EXPECT_LT(get_resident_bytes() - resident_baseline, 16 * mebibyte);
}

TEST(Resources, QueueMemoryIsReleasedWhenIdleAfterABurst) {
  ThreadPool workers({.core = 2, .queue = Queue::unbounded()});
  TaskLatch task_latch;
  task_latch.block_workers(workers, 2);
  const auto baseline = get_resident_bytes();
  for (int i = 0; i < 1'000'000; ++i) workers.execute([] {});
  EXPECT_GT(get_resident_bytes() - baseline, 50 * mebibyte);
  task_latch.release();
  EXPECT_TRUE(wait_until([&] { return get_resident_bytes() - baseline < 5 * mebibyte; }));
}

TEST(Resources, AnIdleWorkerNeverWakes) {
  ThreadPool workers({.core = 1, .keep_alive = 1ms});
  const auto get_voluntary_context_switches = [] {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
  };
  const auto baseline = workers.submit(get_voluntary_context_switches).get();
  std::this_thread::sleep_for(1500ms);
  // One context switch to park, plus mutex contention on parking and waking.
  EXPECT_LE(workers.submit(get_voluntary_context_switches).get() - baseline, 3);
}

TEST(Resources, AHundredMillionTasksAllRun) {
  constexpr std::uint64_t tasks_per_producer = 25'000'000;
  static thread_local std::uint64_t thread_sum = 0;
  std::atomic<std::uint64_t> total_sum = 0;
  {
    ThreadPool workers({.core = 2,
                        .max = 4,
                        .queue = Queue::bounded(50'000),
                        .rejection = Rejection::block,
                        .keep_alive = 1ms,
                        .threads = {.on_exit = [&](std::size_t) { total_sum += thread_sum; }}});
    std::vector<std::jthread> producers(4);
    for (auto& producer : producers) {
      producer = std::jthread([&] {
        for (std::uint64_t i = 1; i <= tasks_per_producer; ++i) workers.execute([i] { thread_sum += i; });
      });
    }
  }
  EXPECT_EQ(total_sum, 4 * (tasks_per_producer * (tasks_per_producer + 1) / 2));
}

}  // namespace
}  // namespace pool::test
