#include "support.hpp"

namespace pool::test {
namespace {

TEST(Admission, GrowsPastCoreOnlyWhenTheQueueIsFull) {
  ThreadPool workers(
      {.core = 1, .max = 2, .queue = Queue::bounded(2), .rejection = Rejection::abort, .name = "orders"});
  const TaskLatch task_latch;
  task_latch.block_workers(workers);
  workers.execute([] {});
  workers.execute([] {});
  EXPECT_EQ(workers.stats().threads, 1U);
  task_latch.block_workers(workers);
  EXPECT_EQ(workers.stats().threads, 2U);
  EXPECT_EQ(workers.stats().queued, 2U);
  EXPECT_THAT([&] { workers.execute([] {}); }, ThrowsMessage<Rejected>(HasSubstr("orders")));
  EXPECT_EQ(workers.stats().rejected, 1U);
}

TEST(Admission, ThreadsFirstQueuesOnlyAtTheMaximum) {
  ThreadPool workers({.core = 1, .max = 3, .queue = Queue::unbounded(), .growth = Growth::threads_first});
  const TaskLatch task_latch;
  task_latch.block_workers(workers, 3);
  workers.execute([] {});
  EXPECT_EQ(workers.stats().threads, 3U);
  EXPECT_EQ(workers.stats().queued, 1U);
}

TEST(Admission, ThreadsFirstReusesAnIdleWorker) {
  ThreadPool workers({.core = 1, .max = 3, .growth = Growth::threads_first});
  for (std::uint64_t completed_count = 1; completed_count < 20; ++completed_count) {
    workers.execute([] {});
    ASSERT_TRUE(wait_until([&] { return workers.stats().completed == completed_count; }));
  }
  EXPECT_EQ(workers.stats().largest, 1U);
}

TEST(Admission, CapacityIsExactForAnyBound) {
  for (const std::size_t capacity : {1, 2, 3, 1023, 1024, 1025, 5000}) {
    for (const auto queue : {Queue::bounded(capacity), Queue::priority(capacity)}) {
      ThreadPool workers({.core = 1, .queue = queue});
      const TaskLatch task_latch;
      task_latch.block_workers(workers);
      std::size_t accepted_count = 0;
      while (workers.try_execute([] {})) ++accepted_count;
      EXPECT_EQ(accepted_count, capacity);
    }
  }
}

TEST(Admission, TryExecuteDoesNotMoveFromARejectedTask) {
  ThreadPool workers({.core = 1, .queue = Queue::synchronous()});
  const TaskLatch task_latch;
  task_latch.block_workers(workers);
  bool ran = false;
  Task task([&] { ran = true; });
  EXPECT_FALSE(workers.try_execute(std::move(task)));
  task();  // NOLINT(bugprone-use-after-move): a rejected task must not be moved from
  EXPECT_TRUE(ran);
}

TEST(Admission, EqualPrioritiesRunInFifoOrder) {
  EventLog<int> log;
  ThreadPool workers({.core = 1, .queue = Queue::priority()});
  TaskLatch task_latch;
  task_latch.block_workers(workers);
  for (const int id : {11, 31, 12, 21, 32, 13}) workers.execute(log.make_append_task(id), Priority{id / 10});
  task_latch.release();
  drain_pool(workers);
  EXPECT_THAT(log.get_values(), ElementsAre(31, 32, 21, 11, 12, 13));
}

/// Submits tasks 1, 2 and 3 to a `queue` of capacity 2 while the only worker is blocked. Returns the IDs of the tasks
/// that ran, in execution order.
std::vector<int> run_with_queue_overflow(Queue queue, Rejection policy, std::array<int, 3> priorities = {}) {
  EventLog<int> log;
  ThreadPool workers({.core = 1, .queue = queue, .rejection = policy});
  TaskLatch task_latch;
  task_latch.block_workers(workers);
  for (const int id : {1, 2, 3}) workers.execute(log.make_append_task(id), Priority{priorities[id - 1]});
  task_latch.release();
  drain_pool(workers);
  return log.get_values();
}

TEST(Policy, CallerRunsExecutesTheNewTaskImmediately) {
  EXPECT_THAT(run_with_queue_overflow(Queue::bounded(2), Rejection::caller_runs), ElementsAre(3, 1, 2));
}

TEST(Policy, DiscardDropsTheNewTask) {
  EXPECT_THAT(run_with_queue_overflow(Queue::bounded(2), Rejection::discard), ElementsAre(1, 2));
}

TEST(Policy, DiscardOldestDropsTheHead) {
  EXPECT_THAT(run_with_queue_overflow(Queue::bounded(2), Rejection::discard_oldest), ElementsAre(2, 3));
}

TEST(Policy, DiscardOldestDropsTheLowestPriorityTask) {
  EXPECT_THAT(run_with_queue_overflow(Queue::priority(2), Rejection::discard_oldest, {9, 1, 5}), ElementsAre(1, 3));
  EXPECT_THAT(run_with_queue_overflow(Queue::priority(2), Rejection::discard_oldest, {9, 5, 1}), ElementsAre(1, 2));
}

TEST(Policy, BlockWaitsForQueueCapacity) {
  EventLog<int> log;
  ThreadPool workers({.core = 1, .queue = Queue::bounded(1), .rejection = Rejection::block});
  TaskLatch task_latch;
  task_latch.block_workers(workers);
  workers.execute(log.make_append_task(1));
  auto submitter = start_blocked_submitter([&] { workers.execute(log.make_append_task(2)); });
  EXPECT_EQ(submitter.wait_for(20ms), std::future_status::timeout);
  task_latch.release();
  submitter.get();
  drain_pool(workers);
  EXPECT_THAT(log.get_values(), ElementsAre(1, 2));
}

TEST(Policy, ShutdownReleasesABlockedSubmitter) {
  ThreadPool workers({.core = 1, .queue = Queue::synchronous(), .rejection = Rejection::block});
  TaskLatch task_latch;
  task_latch.block_workers(workers);
  // The submitter must block before shutdown(): an execute() that starts afterwards throws Rejected without waiting.
  auto submitter = start_blocked_submitter([&] { workers.execute([] {}); });
  workers.shutdown();
  // The worker is still blocked, so only shutdown() can have woken the submitter.
  EXPECT_EQ(submitter.wait_for(60s), std::future_status::ready);
  task_latch.release();
  EXPECT_THAT([&] { submitter.get(); }, ThrowsMessage<Rejected>(HasSubstr("shut down")));
}

TEST(Policy, OnRejectedReceivesTheTask) {
  std::vector<Task> rejected_tasks;
  ThreadPool workers({.core = 1, .queue = Queue::synchronous(), .on_rejected = [&](Task task) {
                        rejected_tasks.push_back(std::move(task));
                      }});
  const TaskLatch task_latch;
  task_latch.block_workers(workers);
  auto future = workers.submit([] { return 7; });
  ASSERT_EQ(rejected_tasks.size(), 1U);
  rejected_tasks.front()();
  EXPECT_EQ(future.get(), 7);
}

TEST(Policy, AfterShutdownOnlyDiscardPoliciesDoNotThrow) {
  for (const auto policy : {Rejection::abort, Rejection::caller_runs, Rejection::block}) {
    ThreadPool workers({.rejection = policy});
    workers.shutdown();
    EXPECT_THROW(workers.execute([] {}), Rejected);
  }
  for (const auto policy : {Rejection::discard, Rejection::discard_oldest}) {
    ThreadPool workers({.rejection = policy});
    workers.shutdown();
    EXPECT_THROW(workers.submit([] {}).get(), Dropped);
    EXPECT_EQ(workers.stats().discarded, 1U);
  }
}

TEST(Bulk, StopsAtTheFirstRejectionAndFailsTheRemainingFutures) {
  ThreadPool workers({.core = 1, .queue = Queue::bounded(2), .rejection = Rejection::abort});
  TaskLatch task_latch;
  task_latch.block_workers(workers);
  auto futures =
      workers.submit_all(std::vector<std::function<int()>>{[] { return 1; }, [] { return 2; }, [] { return 3; }});
  task_latch.release();
  EXPECT_EQ(futures[0].get() + futures[1].get(), 3);
  EXPECT_THROW(futures[2].get(), Dropped);
}

TEST(Options, InvalidOptionsThrowWithTheReason) {
  const auto expect_invalid = [](const Options& options, const char* reason) {
    EXPECT_THAT([&] { const ThreadPool workers(options); }, ThrowsMessage<std::invalid_argument>(HasSubstr(reason)));
  };
  expect_invalid({.core = 4, .max = 2}, "below core");
  expect_invalid({.core = 0}, "max is 0");
  expect_invalid({.queue = Queue::synchronous(), .rejection = Rejection::discard_oldest}, "discard-oldest");
  expect_invalid({.queue = Queue::bounded(0)}, "capacity 0");
  expect_invalid({.keep_alive = 0s, .core_timeout = true}, "keep-alive");
  EXPECT_THROW(Count(-1), std::invalid_argument);
}

}  // namespace
}  // namespace pool::test
