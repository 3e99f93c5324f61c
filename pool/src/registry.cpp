#include <algorithm>

#include "pool/registry.hpp"

namespace pool {
Registry::Registry(std::vector<Options> pools) {
  for (auto& options : pools) {
    const auto name = options.name;
    const auto [entry, is_new] = pools_.try_emplace(name, std::move(options));
    if (!is_new) throw std::invalid_argument(name + ": duplicate pool name");
    ordered_pools_.push_back(&entry->second);
  }
}

ThreadPool& Registry::operator[](std::string_view name) {
  if (const auto found = pools_.find(name); found != pools_.end()) return found->second;
  std::string known_names;
  for (const auto* pool : ordered_pools_)
    known_names += (known_names.empty() ? "; registered pools: " : ", ") + pool->name();
  throw std::out_of_range("no pool is named " + std::string(name) + known_names);
}

std::map<std::string, Stats> Registry::stats() const {
  std::map<std::string, Stats> stats_by_name;
  for (const auto& [name, pool] : pools_) stats_by_name.emplace(name, pool.stats());
  return stats_by_name;
}

void Registry::drain() {
  for (auto* pool : ordered_pools_) {
    pool->shutdown();
    pool->await_termination();
  }
}

}  // namespace pool
