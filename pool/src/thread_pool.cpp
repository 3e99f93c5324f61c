#include "pool/thread_pool.hpp"

#include "core.hpp"

namespace pool {

ThreadPool::ThreadPool(Options options) {
  const bool prestart = options.prestart;
  core_ = std::make_shared<detail::Core>(std::move(options));
  stop_token_ = core_->get_stop_token();
  try {
    if (prestart) core_->prestart_core_workers();
  } catch (...) {
    shutdown();
    await_termination();
    throw;
  }
}

ThreadPool::~ThreadPool() {
  shutdown();
  if (detail::Core::get_current_pool() != core_.get()) await_termination();
}

void ThreadPool::execute(Task&& task, Priority priority) { core_->execute_task(task, priority); }

bool ThreadPool::try_execute(Task&& task, Priority priority) noexcept {
  if (core_->try_admit(task, priority)) return true;
  core_->record_rejection();
  return false;
}

std::size_t ThreadPool::execute_all(std::span<Task> tasks, Priority priority) {
  const auto core = core_;  // one of the tasks may destroy the ThreadPool
  std::size_t accepted_count = 0;
  try {
    for (; accepted_count < tasks.size(); ++accepted_count) core->execute_task(tasks[accepted_count], priority);
  } catch (const Rejected&) {
    return accepted_count;
  }
  return accepted_count;
}

void ThreadPool::set_core_size(Count core) {
  core_->update_configuration([&](Options& options) { options.core = core; });
}

void ThreadPool::set_max_size(Count max) {
  core_->update_configuration([&](Options& options) { options.max = max; });
}

void ThreadPool::set_keep_alive(std::chrono::nanoseconds keep_alive) {
  core_->update_configuration([&](Options& options) { options.keep_alive = keep_alive; });
}

void ThreadPool::set_core_timeout(bool allowed) {
  core_->update_configuration([&](Options& options) { options.core_timeout = allowed; });
}

std::size_t ThreadPool::prestart() { return core_->prestart_core_workers(); }
std::size_t ThreadPool::core_size() const noexcept { return core_->get_core_size(); }
std::size_t ThreadPool::max_size() const noexcept { return core_->get_max_size(); }
const std::string& ThreadPool::name() const noexcept { return core_->get_name(); }
Stats ThreadPool::stats() const { return core_->get_stats(); }
void ThreadPool::shutdown() { core_->shutdown(); }
std::vector<Task> ThreadPool::shutdown_now() { return core_->shutdown_now(); }
bool ThreadPool::is_shutdown() const noexcept { return core_->is_shutdown(); }
bool ThreadPool::terminated() const noexcept { return core_->is_terminated(); }
bool ThreadPool::await_termination_until(Clock::time_point deadline) {
  return core_->await_termination_until(deadline);
}

}  // namespace pool
