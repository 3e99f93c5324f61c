#include "workload/described.hpp"

#include <sys/prctl.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>

#include "base/units.hpp"
#include "domain/task_shape.hpp"
#include "model/task.hpp"
#include "workload/compute.hpp"
#include "workload/draws.hpp"
#include "workload/fair_semaphore.hpp"

namespace pooltune::workload {
namespace {

void sleep_unless_stopped(Seconds time, const std::stop_token& stop) {
  constexpr auto stop_check_interval = std::chrono::milliseconds(200);
  const auto deadline = Clock::now() + to_ticks(time);
  for (Clock::duration remaining = to_ticks(time); remaining > remaining.zero() && !stop.stop_requested();
       remaining = deadline - Clock::now()) {
    std::this_thread::sleep_for(std::min<Clock::duration>(remaining, stop_check_interval));
  }
}

class DescribedTask {
 public:
  DescribedTask(const TaskShape& shape, std::uint64_t seed)
      : shape_(shape), factors_(shape.distribution, seed), semaphore_(shape.slots.value_or(0)) {}

  /// Sleeping and waking take 20 to 100 us of CPU. That is part of the described CPU time, so each task
  /// subtracts the CPU time of the thread's previous wait from its own, by at most half.
  void run_task(const ThreadContext& context, Seconds& wait_cpu_time) {
    const auto factors = factors_.draw_factors(context.sampling);
    const Seconds cpu = shape_.cpu * factors.cpu;
    if (cpu > Seconds::zero()) consume_cpu_time(std::max(cpu - wait_cpu_time, cpu / 2), context.stop);
    if (shape_.lock > Seconds::zero()) {
      const std::lock_guard guard(mutex_);
      consume_cpu_time(shape_.lock * factors.lock, context.stop);
    }
    if (shape_.wait > Seconds::zero()) {
      const auto cpu_before = read_thread_cpu_time();
      wait_with_permit(shape_.wait * factors.wait, context.stop);
      wait_cpu_time = read_thread_cpu_time() - cpu_before;
    }
  }

 private:
  void wait_with_permit(Seconds time, const std::stop_token& stop) {
    std::unique_lock permit(semaphore_, std::defer_lock);
    if (shape_.slots) permit.lock();
    sleep_unless_stopped(time, stop);
  }

  const TaskShape shape_;
  FactorSequence factors_;
  std::mutex mutex_;
  FairSemaphore semaphore_;
};

}  // namespace

Workload make_described_workload(const TaskShape& shape, std::uint64_t seed) {
  if (shape.get_service_time() > Seconds::zero()) calibrate_cpu_loop();
  const auto task = std::make_shared<DescribedTask>(shape, seed);
  return {model::format_task_shape(shape),
          [task](const ThreadContext& context) -> TaskFunction {
            prctl(PR_SET_TIMERSLACK, 1);  // otherwise every wait would be 50 us longer than described
            return
                [task, context, wait_cpu_time = Seconds::zero()]() mutable { task->run_task(context, wait_cpu_time); };
          },
          {},
          shape};
}

}  // namespace pooltune::workload
