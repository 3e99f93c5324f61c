#include "workload/cpu_workloads.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <numeric>
#include <string_view>

#include "base/files.hpp"
#include "stats/random.hpp"
#include "workload/compute.hpp"

namespace pooltune::workload {
namespace {

template <class T>
std::shared_ptr<const std::vector<T>> generate_random_values(std::size_t count) {
  std::vector<T> values(count);
  stats::Random random(count);
  std::ranges::generate(values, [&] { return static_cast<T>(random() % 100); });
  return std::make_shared<const std::vector<T>>(std::move(values));
}

Workload make_shared_task_workload(std::string name, const TaskFunction& task) {
  return {std::move(name), [task](const ThreadContext&) { return task; }};
}

}  // namespace

Workload make_hash_workload() {
  constexpr std::size_t block_bytes = std::size_t{16} * 1024;
  constexpr std::size_t block_count = mebibyte / block_bytes;
  return make_shared_task_workload("hash", [bytes = generate_random_values<char>(block_bytes + block_count)] {
    for (std::size_t offset = 0; offset < block_count; ++offset) {
      prevent_optimization(std::hash<std::string_view>()({bytes->data() + offset, block_bytes}));
    }
  });
}

Workload make_matrix_workload() {
  constexpr std::size_t order = 96;
  return make_shared_task_workload("matrix", [values = generate_random_values<double>(2 * order * order)] {
    const double* left = values->data();
    const double* right = left + order * order;
    for (std::size_t i = 0; i < order; ++i) {
      std::array<double, order> row{};
      for (std::size_t k = 0; k < order; ++k) {
        for (std::size_t j = 0; j < order; ++j) row[j] += left[i * order + k] * right[k * order + j];
      }
      prevent_optimization(row.data());
    }
  });
}

Workload make_memory_scan_workload(std::size_t bytes) {
  constexpr std::size_t chunk_length = 4 * mebibyte / sizeof(std::uint64_t);
  const std::size_t chunk_count = std::max<std::size_t>(1, bytes / (4 * mebibyte));
  // One shared chunk index, so that no thread reads what another has just loaded into the cache.
  const auto next_chunk = std::make_shared<std::atomic<std::size_t>>(0);
  return make_shared_task_workload(
      "memory-scan", [=, words = generate_random_values<std::uint64_t>(chunk_count * chunk_length)] {
        const auto* first = words->data() + next_chunk->fetch_add(1) % chunk_count * chunk_length;
        prevent_optimization(std::accumulate(first, first + chunk_length, std::uint64_t{0}));
      });
}

}  // namespace pooltune::workload
