// subject_pool THREADS RATE: tasks of 1 ms of CPU and a wait of 9 ms, for a minute. A rate of 0 saturates the pool.
#include <iostream>
#include <thread>

#include "pool/thread_pool.hpp"
#include "pool/utilities.hpp"

int main(int argc, char** argv) {
  using namespace std::chrono_literals;
  if (argc != 3) return 2;
  const int rate = std::stoi(argv[2]);
  pool::ThreadPool workers(
      {.core = std::stoi(argv[1]), .queue = pool::Queue::unbounded(), .name = "pool", .prestart = true});
  std::cout << "ready" << std::endl;
  const auto start = bench::Clock::now();
  for (int task_index = 0; task_index < 60 * (rate == 0 ? 2000 : rate); ++task_index) {
    if (rate != 0) std::this_thread::sleep_until(start + 1'000'000us * task_index / rate);
    workers.execute([] {
      const auto read_cpu_time = [] { return bench::read_cpu_seconds(CLOCK_THREAD_CPUTIME_ID); };
      for (const double deadline = read_cpu_time() + 1e-3; read_cpu_time() < deadline;)
        bench::compute_one_microsecond();
      std::this_thread::sleep_for(9ms);
    });
  }
}
