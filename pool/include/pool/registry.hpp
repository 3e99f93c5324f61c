#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "pool/settings.hpp"
#include "pool/thread_pool.hpp"

namespace pool {

/// An application's pools, by name. The set is fixed at construction, so every member is thread-safe.
///
///     pool::Registry pools(pool::parse_pools("orders.core = 4\nmail.core = 16"));
///     pools.execute("mail", [] { send_mail(); });
class Registry {
 public:
  explicit Registry(std::vector<Options> pools);
  Registry(const Registry&) = delete;
  Registry& operator=(const Registry&) = delete;
  ~Registry() { drain(); }

  /// Throws std::out_of_range, listing the registered names, if no pool is named `name`.
  ThreadPool& operator[](std::string_view name);

  template <class F>
  void execute(std::string_view name, F&& task, Priority priority = {}) {
    (*this)[name].execute(std::forward<F>(task), priority);
  }
  template <class F>
  auto submit(std::string_view name, F&& callable, Priority priority = {}) {
    return (*this)[name].submit(std::forward<F>(callable), priority);
  }

  std::map<std::string, Stats> stats() const;

  /// Shuts down each pool and awaits its termination, in construction order, so a pool's tasks can still submit to
  /// later pools.
  void drain();

 private:
  std::map<std::string, ThreadPool, std::less<>> pools_;
  std::vector<ThreadPool*> ordered_pools_;
};

}  // namespace pool
