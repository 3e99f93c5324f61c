#include "pool/task_group.hpp"

#include "support.hpp"

namespace pool::test {
namespace {

int compute_fibonacci(ThreadPool& workers, int n) {
  if (n < 2) return n;
  int first_term = 0;
  int second_term = 0;
  TaskGroup group(workers);
  group.run([&] { first_term = compute_fibonacci(workers, n - 1); });
  group.run([&] { second_term = compute_fibonacci(workers, n - 2); });
  group.wait();
  return first_term + second_term;
}

TEST(TaskGroup, RecursionIsSafeAtAnySizeUnderAnyPolicy) {
  for (const int core_size : {1, 2, 5}) {
    for (const auto policy : {Rejection::abort, Rejection::discard, Rejection::discard_oldest, Rejection::block}) {
      ThreadPool workers({.core = core_size, .queue = Queue::bounded(2), .rejection = policy});
      EXPECT_EQ(workers.submit([&] { return compute_fibonacci(workers, 15); }).get(), 610);
      EXPECT_EQ(compute_fibonacci(workers, 15), 610);
    }
  }
}

TEST(TaskGroup, RecursionDoesNotFillThePoolsQueue) {
  ThreadPool workers({.core = 1, .queue = Queue::unbounded()});
  EXPECT_LE(workers.submit([&] { return compute_fibonacci(workers, 15), workers.stats().queued; }).get(), 1U);
}

TEST(TaskGroup, TasksRunConcurrently) {
  ThreadPool workers({.core = 3});
  std::latch all_started(4);
  TaskGroup group(workers);
  for (int i = 0; i < 4; ++i) group.run([&] { all_started.arrive_and_wait(); });
  group.wait();
  EXPECT_EQ(workers.stats().largest, 3U);
}

TEST(TaskGroup, WaitRethrowsTheFirstExceptionAndReportsTheOthers) {
  EventLog<std::string> errors;
  ThreadPool workers({.on_error = make_logging_handler(errors)});
  {
    TaskGroup group(workers);
    for (int i = 0; i < 2; ++i) group.run([] { throw std::runtime_error("before wait"); });
    EXPECT_THROW(group.wait(), std::runtime_error);
    group.run([] { throw std::runtime_error("after wait"); });
  }
  EXPECT_THAT(errors.get_values(), ElementsAre("before wait", "after wait"));
}

TEST(ParallelFor, VisitsEachIndexOnceAlsoWhenNestedOrShutDown) {
  ThreadPool workers({.core = 1});
  std::vector<std::atomic<int>> visit_counts(3000);
  const auto visit_all_indices = [&] {
    parallel_for(workers, -15, 15,
                 [&](int row) { parallel_for(workers, 0, 100, [&](int i) { ++visit_counts[(row + 15) * 100 + i]; }); });
  };
  workers.submit(visit_all_indices).get();
  drain_pool(workers);
  visit_all_indices();
  EXPECT_EQ(std::count(visit_counts.begin(), visit_counts.end(), 2), 3000);
}

TEST(ParallelFor, RethrowsTheExceptionFromTheBody) {
  ThreadPool workers;
  const auto throw_at_index_500 = [](int i) {
    if (i == 500) throw std::range_error("500");
  };
  EXPECT_THROW(parallel_for(workers, 0, 1000, throw_at_index_500), std::range_error);
}

}  // namespace
}  // namespace pool::test
