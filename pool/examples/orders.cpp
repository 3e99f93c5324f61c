// A pool with a bounded queue, whose tasks return values through futures.
#include <iostream>
#include <pool/thread_pool.hpp>
#include <vector>

int main() {
  pool::ThreadPool workers({.core = 4, .max = 8, .queue = pool::Queue::bounded(100), .name = "orders"});

  std::vector<pool::Future<int>> prices;
  for (int order = 1; order <= 100; ++order) prices.push_back(workers.submit([order] { return order; }));

  int total = 0;
  for (auto& price : prices) total += price.get();
  std::cout << "total " << total << " on " << workers.stats().largest << " threads\n";
}
