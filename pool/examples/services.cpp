// Named pools parsed from settings, with tasks submitted by a ScheduledPool.
#include <iostream>
#include <pool/registry.hpp>
#include <pool/scheduled_pool.hpp>

int main() {
  using namespace std::chrono_literals;
  pool::Registry pools(pool::parse_pools(R"(
    orders.core = 2
    orders.queue = bounded:100
    mail.core = 8
    mail.policy = block
  )"));

  pool::ScheduledPool timers;
  for (const auto delay : {1ms, 2ms, 3ms}) {
    timers.after(delay, [&] { pools.execute("orders", [&] { pools.execute("mail", [] {}); }); });
  }
  timers.shutdown();
  timers.await_termination();

  pools.drain();
  for (const auto& [name, stats] : pools.stats()) std::cout << name << " completed " << stats.completed << '\n';
}
