#include <pthread.h>
#include <sched.h>

#include "support.hpp"

namespace pool::test {
namespace {

TEST(Lifecycle, NonCoreWorkersTimeOutAndCoreWorkersOnlyWithCoreTimeout) {
  ThreadPool workers({.core = 1, .max = 3, .queue = Queue::synchronous(), .keep_alive = 1ms});
  TaskLatch().block_workers(workers, 3);
  EXPECT_TRUE(wait_until([&] { return workers.stats().threads == 1; }));
  workers.set_core_timeout(true);
  EXPECT_TRUE(wait_until([&] { return workers.stats().threads == 0; }));
  EXPECT_EQ(workers.stats().largest, 3U);
  EXPECT_EQ(workers.submit([] { return 1; }).get(), 1);
}

TEST(Lifecycle, RaisingCoreStartsWorkersOnlyForQueuedTasks) {
  ThreadPool workers({.core = 1, .max = 8});
  const TaskLatch task_latch;
  task_latch.block_workers(workers);
  workers.execute(task_latch.make_blocking_task());
  workers.execute(task_latch.make_blocking_task());
  workers.set_core_size(8);
  EXPECT_EQ(workers.stats().threads, 3U);
  EXPECT_EQ(workers.prestart(), 5U);
}

TEST(Lifecycle, LoweringMaxRetiresIdleWorkers) {
  ThreadPool workers({.core = 4, .prestart = true});
  EXPECT_THROW(workers.set_max_size(2), std::invalid_argument);
  EXPECT_THROW(workers.set_core_size(5), std::invalid_argument);
  workers.set_core_size(1);
  workers.set_max_size(2);
  EXPECT_TRUE(wait_until([&] { return workers.stats().threads == 2; }));
}

TEST(Lifecycle, ShutdownRunsQueuedTasks) {
  EventLog<int> log;
  ThreadPool workers({.core = 1});
  TaskLatch task_latch;
  task_latch.block_workers(workers);
  workers.execute(log.make_append_task(1));
  workers.shutdown();
  EXPECT_FALSE(workers.await_termination(1ms));
  task_latch.release();
  workers.await_termination();
  EXPECT_TRUE(workers.terminated());
  EXPECT_THAT(log.get_values(), ElementsAre(1));
}

TEST(Lifecycle, ShutdownNowReturnsQueuedTasksAndStopsRunningTasks) {
  EventLog<int> log;
  ThreadPool workers({.core = 1});
  auto running_future = workers.submit(
      [](const std::stop_token& stop_token) { return wait_until([&] { return stop_token.stop_requested(); }); });
  workers.execute(log.make_append_task(1));
  auto queued_future = workers.submit(log.make_append_task(2));
  auto returned_tasks = workers.shutdown_now();
  EXPECT_TRUE(running_future.get());
  EXPECT_THROW(queued_future.get(), Dropped);
  EXPECT_TRUE(log.get_values().empty());
  for (auto& task : returned_tasks) task();
  EXPECT_THAT(log.get_values(), ElementsAre(1, 2));
}

TEST(Lifecycle, HooksRunInOrder) {
  EventLog<std::string> log;
  {
    ThreadPool workers(
        {.core = 1,
         .threads = {.on_start = [&](std::size_t) { log.append("start"); },
                     .on_exit = [&](std::size_t) { log.append("exit"); }},
         .hooks = {.before_task = log.make_append_task("before"),
                   .after_task = [&](const std::exception_ptr& error) { log.append(error ? "threw" : "after"); },
                   .terminated = log.make_append_task("terminated")},
         .on_error = make_logging_handler(log)});
    workers.execute(log.make_append_task("task"));
    workers.execute([] { throw std::runtime_error("error"); });
  }
  EXPECT_THAT(log.get_values(),
              ElementsAre("start", "before", "task", "after", "before", "error", "threw", "exit", "terminated"));
}

std::string get_thread_name() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return name.data();
}

TEST(ThreadFactory, TruncatesNamesToFifteenBytesAndPreservesTheNumber) {
  EXPECT_EQ(ThreadPool({.name = "orders"}).submit(get_thread_name).get(), "orders-1");
  EXPECT_EQ(ThreadPool({.name = "a-very-long-pool-name"}).submit(get_thread_name).get(), "a-very-long-p-1");
}

TEST(ThreadFactory, SetsStackSizeAndCpuAffinity) {
  constexpr std::size_t stack_bytes = std::size_t{24} << 20;
  const int cpu = sched_getcpu();
  ThreadPool workers({.threads = {.stack_bytes = stack_bytes, .cpus = {cpu}}});
  EXPECT_EQ(workers.submit(available_cpus).get(), 1U);
  const auto get_stack_size = [] {
    pthread_attr_t attributes;
    std::size_t size = 0;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
    return size;
  };
  EXPECT_GE(workers.submit(get_stack_size).get(), stack_bytes);
}

TEST(Presets, SinglePreservesFifoOrderWhenTheQueueIsFull) {
  std::vector<int> execution_order;
  {
    ThreadPool worker(single());
    TaskLatch task_latch;
    task_latch.block_workers(worker);
    auto submitter = start_blocked_submitter([&] {
      for (int i = 0; i < 10'000; ++i) worker.execute([&, i] { execution_order.push_back(i); });
    });
    EXPECT_TRUE(wait_until([&] { return worker.stats().queued == 4096; }));
    task_latch.release();
    submitter.get();
  }
  EXPECT_EQ(execution_order.size(), 10'000U);
  EXPECT_TRUE(std::ranges::is_sorted(execution_order));
}

TEST(Presets, CachedGrowsToMaxSizeThenRunsInTheCaller) {
  ThreadPool workers(cached(3));
  const TaskLatch task_latch;
  task_latch.block_workers(workers, 3);
  EXPECT_EQ(workers.submit([] { return std::this_thread::get_id(); }).get(), std::this_thread::get_id());
}

}  // namespace
}  // namespace pool::test
