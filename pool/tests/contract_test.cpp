// Contract tests that every queue kind must pass.
#include <barrier>
#include <random>

#include "support.hpp"

namespace pool::test {
namespace {

struct QueueVariant {
  const char* name;
  Queue queue;
  Growth growth = Growth::queue_first;
};

class Contract : public testing::TestWithParam<QueueVariant> {
 protected:
  static Options make_options(int core, int max, Rejection rejection = Rejection::block) {
    return {.core = core, .max = max, .queue = GetParam().queue, .rejection = rejection, .growth = GetParam().growth};
  }
};

INSTANTIATE_TEST_SUITE_P(
    Queues, Contract,
    testing::Values(QueueVariant{"capacity_one", Queue::bounded(1)}, QueueVariant{"bounded", Queue::bounded(1500)},
                    QueueVariant{"unbounded", Queue::unbounded()}, QueueVariant{"synchronous", Queue::synchronous()},
                    QueueVariant{"priority", Queue::priority()}, QueueVariant{"bounded_priority", Queue::priority(7)},
                    QueueVariant{"threads_first", Queue::bounded(7), Growth::threads_first}),
    [](const auto& test_info) { return test_info.param.name; });

TEST_P(Contract, RunsEveryTaskOfManyProducersOnce) {
  constexpr int tasks_per_producer = 3000;
  std::vector<std::atomic<int>> run_counts(4 * tasks_per_producer);
  {
    ThreadPool workers(make_options(2, 4));
    std::vector<std::jthread> producers(4);
    for (int producer_index = 0; producer_index < 4; ++producer_index) {
      producers[producer_index] = std::jthread([&, producer_index] {
        for (int i = 0; i < tasks_per_producer; ++i)
          workers.execute([&, producer_index, i] { ++run_counts[producer_index * tasks_per_producer + i]; });
      });
    }
  }
  EXPECT_EQ(std::count(run_counts.begin(), run_counts.end(), 1), 4 * tasks_per_producer);
}

TEST_P(Contract, OneWorkerPreservesFifoOrder) {
  std::vector<int> execution_order;
  {
    ThreadPool workers(make_options(1, 1));
    for (int i = 0; i < 3000; ++i) workers.execute([&, i] { execution_order.push_back(i); });
  }
  EXPECT_EQ(execution_order.size(), 3000U);
  EXPECT_TRUE(std::ranges::is_sorted(execution_order));
}

TEST_P(Contract, BarrierTasksCompleteWithOneWorkerPerTask) {
  constexpr int worker_count = 6;
  ThreadPool workers(make_options(worker_count, worker_count));
  for (int round = 0; round < 100; ++round) {
    std::barrier barrier(worker_count);
    std::vector<Future<void>> futures(worker_count);
    for (auto& future : futures) future = workers.submit([&] { barrier.arrive_and_wait(); });
    for (auto& future : futures) future.get();
  }
  EXPECT_EQ(workers.stats().largest, 6U);
}

TEST_P(Contract, RunsEveryTaskWithCoreZeroAndMinimalKeepAlive) {
  auto options = make_options(0, 2);
  options.keep_alive = 1ns;
  ThreadPool workers(options);
  for (int i = 0; i < 1000; ++i) ASSERT_EQ(workers.submit([i] { return i; }).get(), i);
  EXPECT_TRUE(wait_until([&] { return workers.stats().threads == 0; }));
}

TEST_P(Contract, ExistingWorkersRunAllTasksWhenThreadCreationFails) {
  EventLog<std::string> errors;
  auto options = make_options(4, 4);
  options.on_error = make_logging_handler(errors);
  options.threads.on_create = [](std::size_t number) {
    if (number > 1) throw std::runtime_error("no thread");
  };
  ThreadPool workers(options);
  for (int i = 0; i < 100; ++i) workers.execute([] {});
  drain_pool(workers);
  EXPECT_EQ(workers.stats().completed, 100U);
  EXPECT_THAT(errors.get_values(), ElementsAre("no thread"));
}

TEST_P(Contract, ExecuteThrowsWhenNoWorkerCanBeCreated) {
  auto options = make_options(1, 1);
  options.threads.on_create = [](std::size_t) { throw std::runtime_error("no thread"); };
  ThreadPool workers(options);
  EXPECT_THAT([&] { workers.execute([] {}); }, ThrowsMessage<std::runtime_error>("no thread"));
  EXPECT_EQ(workers.stats().queued, 0U);
}

TEST_P(Contract, ATaskMayDestroyItsPool) {
  for (int i = 0; i < 50; ++i) {
    std::promise<void> terminated_promise;
    auto terminated_future = terminated_promise.get_future();
    auto options = make_options(1, 1);
    options.hooks.terminated = [terminated_promise = std::make_shared<std::promise<void>>(
                                    std::move(terminated_promise))] { terminated_promise->set_value(); };
    options.prestart = i % 2 == 0;
    auto* workers = new ThreadPool(options);
    workers->execute([workers] { delete workers; });
    ASSERT_EQ(terminated_future.wait_for(60s), std::future_status::ready);
  }
}

void resize_until_stopped(ThreadPool& workers, const std::stop_token& stop_token, unsigned seed) {
  for (std::mt19937 generator(seed); !stop_token.stop_requested(); std::this_thread::yield()) {
    const auto max = 1 + generator() % 4;
    workers.set_core_size(0);
    workers.set_max_size(max);
    workers.set_core_size(generator() % (max + 1));
  }
}

TEST_P(Contract, AccountsForEveryTaskUnderRacingSubmitResizeAndShutdown) {
  constexpr int tasks_per_producer = 400;
  for (unsigned seed = 0; seed < 20; ++seed) {
    const auto policy = static_cast<Rejection>(seed % 5);
    if (policy == Rejection::discard_oldest && GetParam().queue == Queue::synchronous()) continue;
    auto options = make_options(1, 3, policy);
    options.keep_alive = 20us;
    std::vector<std::atomic<int>> run_counts(3 * tasks_per_producer);
    std::atomic<std::size_t> accepted_count = 0;
    std::size_t returned_count = 0;
    ThreadPool workers(options);
    {
      std::latch halfway_latch(3);
      const std::jthread resizer(
          [&](const std::stop_token& stop_token) { resize_until_stopped(workers, stop_token, seed); });
      std::vector<std::jthread> producers(3);
      for (int producer_index = 0; producer_index < 3; ++producer_index) {
        producers[producer_index] = std::jthread([&, producer_index] {
          for (int i = 0; i < tasks_per_producer; ++i) {
            if (i == tasks_per_producer / 2) halfway_latch.count_down();
            try {
              workers.execute([&, producer_index, i] { ++run_counts[producer_index * tasks_per_producer + i]; },
                              Priority{i % 3});
              ++accepted_count;
            } catch (const Rejected&) {
              continue;
            }
          }
        });
      }
      halfway_latch.wait();
      if (seed % 2 == 0) returned_count = workers.shutdown_now().size();
      workers.shutdown();
    }
    workers.await_termination();
    const auto stats = workers.stats();
    const auto executed_count = static_cast<std::size_t>(std::count(run_counts.begin(), run_counts.end(), 1));
    ASSERT_EQ(executed_count + std::count(run_counts.begin(), run_counts.end(), 0), run_counts.size())
        << "a task ran twice, seed " << seed;
    ASSERT_EQ(accepted_count, executed_count + returned_count + stats.discarded) << "seed " << seed;
    ASSERT_EQ(executed_count, stats.completed + stats.ran_in_caller);
    ASSERT_EQ(accepted_count + stats.rejected, run_counts.size());
  }
}

}  // namespace
}  // namespace pool::test
