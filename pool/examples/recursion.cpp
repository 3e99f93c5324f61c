// Recursive fork-join with TaskGroup, which cannot deadlock at any pool size.
#include <algorithm>
#include <iostream>
#include <pool/task_group.hpp>
#include <span>
#include <vector>

void merge_sort(pool::ThreadPool& workers, std::span<unsigned> values) {
  if (values.size() < 1000) return std::sort(values.begin(), values.end());
  const auto left = values.first(values.size() / 2);
  pool::TaskGroup group(workers);
  group.run([&] { merge_sort(workers, left); });
  group.run([&] { merge_sort(workers, values.subspan(left.size())); });
  group.wait();
  std::inplace_merge(values.begin(), values.begin() + std::ssize(left), values.end());
}

int main() {
  pool::ThreadPool workers({.core = 2});
  std::vector<unsigned> values(100'000);
  pool::parallel_for(workers, 0, values.size(),
                     [&](std::size_t i) { values[i] = static_cast<unsigned>(i) * 2654435761U; });
  merge_sort(workers, values);
  std::cout << (std::is_sorted(values.begin(), values.end()) ? "sorted" : "out of order") << '\n';
}
