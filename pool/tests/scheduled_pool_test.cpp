#include "pool/scheduled_pool.hpp"

#include "support.hpp"

namespace pool::test {
namespace {

TEST(Scheduled, ATaskNeverRunsEarlyAndIsNotDelayedByALaterTask) {
  ScheduledPool timers;
  auto pending_future = timers.after(std::chrono::hours::max(), [] {});
  const auto start_time = Clock::now();
  EXPECT_GE(timers.after(5ms, Clock::now).get() - start_time, 5ms);
  EXPECT_FALSE(pending_future.ready());
}

TEST(Scheduled, CancellingFreesTheEntry) {
  ScheduledPool timers({.capacity = 2});
  const auto captured_value = std::make_shared<int>();
  auto one_shot_future = timers.after(1h, [captured_value] {});
  const auto periodic_timer = timers.at_fixed_rate(1h, 1h, [captured_value] {});
  EXPECT_THROW(timers.after(1h, [] {}), Rejected);
  EXPECT_TRUE(one_shot_future.cancel());
  EXPECT_TRUE(periodic_timer.cancel());
  EXPECT_FALSE(periodic_timer.cancel());
  EXPECT_EQ(timers.stats().queued, 0U);
  EXPECT_EQ(captured_value.use_count(), 1);
  EXPECT_THROW(one_shot_future.get(), Cancelled);
}

TEST(Scheduled, APeriodicTaskThatThrowsIsReportedAndRunsAgain) {
  EventLog<std::string> errors;
  ScheduledPool timers({.on_error = make_logging_handler(errors)});
  timers.with_fixed_delay(0s, 100us, [] { throw std::runtime_error("again"); });
  EXPECT_TRUE(wait_until([&] { return errors.get_values().size() >= 3; }));
  EXPECT_THROW(timers.at_fixed_rate(0s, 0s, [] {}), std::invalid_argument);
}

TEST(Scheduled, FixedDelayIsMeasuredFromTheEndOfARun) {
  EventLog<Clock::time_point> start_times;
  ScheduledPool timers({.core = 3});
  timers.with_fixed_delay(0s, 2ms, [&] {
    start_times.append(Clock::now());
    std::this_thread::sleep_for(3ms);
  });
  ASSERT_TRUE(wait_until([&] { return start_times.get_values().size() >= 2; }));
  EXPECT_GE(start_times.get_values()[1] - start_times.get_values()[0], 5ms);
}

TEST(Scheduled, FixedRateRunsAreNeverEarlyOrConcurrent) {
  std::atomic<int> concurrent_run_count = 0;
  std::atomic<int> run_count = 0;
  ScheduledPool timers({.core = 3});
  const auto start_time = Clock::now();
  timers.at_fixed_rate(0s, 1ms, [&] {
    EXPECT_EQ(++concurrent_run_count, 1);
    EXPECT_GE(Clock::now() - start_time, run_count.load() * 1ms);
    if (++run_count == 1) std::this_thread::sleep_for(5ms);
    --concurrent_run_count;
  });
  EXPECT_TRUE(wait_until([&] { return run_count >= 10; }));
}

TEST(Scheduled, ShutdownRunsDelayedTasksAndCancelsPeriodicTasks) {
  ScheduledPool timers;
  timers.at_fixed_rate(0s, 1ms, [] {});
  auto delayed_future = timers.after(5ms, [] { return 1; });
  auto cancelled_future = timers.after(1h, [] {});
  timers.shutdown();
  EXPECT_THROW(timers.after(0s, [] {}), Rejected);
  EXPECT_EQ(delayed_future.get(), 1);
  cancelled_future.cancel();
  EXPECT_TRUE(timers.await_termination(60s));
}

TEST(Scheduled, ShutdownNowStopsRunningTasksAndDestructorDropsTasksNotYetDue) {
  Future<void> pending_future = ScheduledPool().after(1h, [] {});
  EXPECT_THROW(pending_future.get(), Dropped);

  ScheduledPool timers;
  std::latch started(1);
  auto running_future = timers.after(0s, [&](const std::stop_token& stop_token) {
    started.count_down();
    return wait_until([&] { return stop_token.stop_requested(); });
  });
  started.wait();
  timers.shutdown_now();
  EXPECT_TRUE(running_future.get());
}

TEST(Scheduled, ATaskIsEitherRunOrCancelledWhenCancelRacesWithDispatch) {
  std::atomic<int> run_count = 0;
  int cancelled_count = 0;
  {
    ScheduledPool timers({.core = 2});
    for (int i = 0; i < 3000; ++i) {
      auto future = timers.after(0s, [&] { ++run_count; });
      if (i % 3 == 0) std::this_thread::yield();
      cancelled_count += future.cancel() ? 1 : 0;
    }
  }
  EXPECT_EQ(run_count + cancelled_count, 3000);
}

}  // namespace
}  // namespace pool::test
