#include <array>

#include "support.hpp"

namespace pool::test {
namespace {

void throw_runtime_error() { throw std::runtime_error("failed"); }

TEST(Future, ReturnsValuesReferencesAndMoveOnlyTypes) {
  ThreadPool workers;
  int referenced_value = 1;
  EXPECT_EQ(&workers.submit([&]() -> int& { return referenced_value; }).get(), &referenced_value);
  EXPECT_EQ(*workers.submit([pointer = std::make_unique<int>(5)]() mutable { return std::move(pointer); }).get(), 5);
  EXPECT_EQ(workers.submit([large_array = std::array<int, 100>{3}] { return large_array[0]; }).get(), 3);
}

TEST(Future, TimedWaitTimesOutWhileTheTaskIsRunning) {
  ThreadPool workers;
  TaskLatch task_latch;
  auto future = workers.submit(task_latch.make_blocking_task());
  EXPECT_EQ(future.wait_for(1ms), std::future_status::timeout);
  EXPECT_EQ(future.wait_until(std::chrono::system_clock::now() - 1s), std::future_status::timeout);
  task_latch.release();
  EXPECT_EQ(future.wait_for(std::chrono::hours::max()), std::future_status::ready);
}

TEST(Future, AnExceptionReachesTheFutureOrTheHandlerAndTheWorkerContinues) {
  EventLog<std::string> errors;
  std::atomic<int> started_worker_count = 0;
  ThreadPool workers({.core = 1,
                      .threads = {.on_start = [&](std::size_t) { ++started_worker_count; }},
                      .on_error = make_logging_handler(errors)});
  EXPECT_THROW(workers.submit(throw_runtime_error).get(), std::runtime_error);
  workers.execute(throw_runtime_error);
  workers.submit(throw_runtime_error);  // get() is never called on this future
  workers.submit([] {}).get();
  EXPECT_EQ(workers.stats().threads, 1U);
  drain_pool(workers);
  EXPECT_EQ(started_worker_count, 1);  // stats().threads would also be 1 if the worker had been replaced
  EXPECT_THAT(errors.get_values(), ElementsAre("failed", "failed"));
}

TEST(Future, CancellingAQueuedTaskReleasesItAndNeverRunsIt) {
  ThreadPool workers({.core = 1});
  TaskLatch task_latch;
  task_latch.block_workers(workers);
  const auto run_count = std::make_shared<int>(0);
  auto future = workers.submit([run_count] { ++*run_count; });
  EXPECT_TRUE(future.cancel());
  EXPECT_EQ(run_count.use_count(), 1);
  EXPECT_THROW(future.get(), Cancelled);
  task_latch.release();
  drain_pool(workers);
  EXPECT_EQ(*run_count, 0);
}

TEST(Future, CancellingARunningTaskRequestsAStop) {
  ThreadPool workers;
  std::latch started(1);
  auto future = workers.submit([&](const std::stop_token& stop_token) {
    started.count_down();
    return wait_until([&] { return stop_token.stop_requested(); });
  });
  started.wait();
  EXPECT_FALSE(future.cancel());
  EXPECT_TRUE(future.get());
}

TEST(Future, AnEvictedTaskFailsItsFuture) {
  ThreadPool workers({.core = 1, .queue = Queue::bounded(1), .rejection = Rejection::discard_oldest});
  const TaskLatch task_latch;
  task_latch.block_workers(workers);
  auto oldest_future = workers.submit([] {});
  workers.execute([] {});
  EXPECT_THROW(oldest_future.get(), Dropped);
}

int submit_nested_tasks(ThreadPool& workers, int depth) {
  return depth == 0 ? 0 : 1 + workers.submit([&, depth] { return submit_nested_tasks(workers, depth - 1); }).get();
}

TEST(DeadlockDetection, ThrowsWithThePoolNameWhenAllWorkersAreBlocked) {
  ThreadPool workers({.core = 3, .name = "orders"});
  EXPECT_THAT([&] { submit_nested_tasks(workers, 4); }, ThrowsMessage<Deadlock>(HasSubstr("orders")));
}

TEST(DeadlockDetection, DoesNotThrowWhileAWorkerIsAvailable) {
  ThreadPool workers({.core = 3});
  for (int round = 0; round < 300; ++round) ASSERT_EQ(submit_nested_tasks(workers, 3), 3);
}

TEST(DeadlockDetection, StartsAWorkerWhenBelowMaxSize) {
  ThreadPool workers({.core = 1, .max = 4});
  EXPECT_EQ(submit_nested_tasks(workers, 4), 4);
}

TEST(DeadlockDetection, ThrowsWhenAWorkerBlocksOnItsOwnFullQueue) {
  ThreadPool workers({.core = 1, .queue = Queue::bounded(1), .rejection = Rejection::block});
  auto future = workers.submit([&] {
    for (int i = 0; i < 2; ++i) workers.execute([] {});
  });
  EXPECT_THROW(future.get(), Deadlock);
}

}  // namespace
}  // namespace pool::test
