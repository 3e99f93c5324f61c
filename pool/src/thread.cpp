#include "thread.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <memory>
#include <system_error>

#include "pool/options.hpp"

namespace pool {
namespace {

using CpuMask = std::array<cpu_set_t, detail::max_cpu_count / CPU_SETSIZE>;

struct StartArguments {
  std::string name;
  Task body;
};

void* run_thread_body(void* argument) {
  const std::unique_ptr<StartArguments> start_arguments(static_cast<StartArguments*>(argument));
  pthread_setname_np(pthread_self(), start_arguments->name.c_str());
  start_arguments->body();
  return nullptr;
}

}  // namespace

std::size_t available_cpus() {
  CpuMask mask{};
  sched_getaffinity(0, sizeof(mask), mask.data());
  return static_cast<std::size_t>(std::max(1, CPU_COUNT_S(sizeof(mask), mask.data())));
}

namespace detail {

Thread::Thread(std::string name, std::size_t stack_bytes, std::span<const int> cpus, Task body) {
  auto start_arguments = std::make_unique<StartArguments>(StartArguments{std::move(name), std::move(body)});
  const auto throw_on_error = [&](int error, const char* action) {
    if (error != 0) throw std::system_error(error, std::generic_category(), action + start_arguments->name);
  };

  pthread_attr_t attributes;
  throw_on_error(pthread_attr_init(&attributes), "cannot initialise the attributes of thread ");
  const std::unique_ptr<pthread_attr_t, int (*)(pthread_attr_t*)> attributes_guard(&attributes, pthread_attr_destroy);
  if (stack_bytes != 0)
    throw_on_error(pthread_attr_setstacksize(&attributes, stack_bytes), "cannot set the stack size of thread ");
  if (!cpus.empty()) {
    CpuMask mask{};
    for (const int cpu : cpus) CPU_SET_S(static_cast<std::size_t>(cpu), sizeof(mask), mask.data());
    throw_on_error(pthread_attr_setaffinity_np(&attributes, sizeof(mask), mask.data()),
                   "cannot set the CPU affinity of thread ");
  }

  pthread_t handle{};
  throw_on_error(pthread_create(&handle, &attributes, run_thread_body, start_arguments.get()), "cannot start thread ");
  static_cast<void>(start_arguments.release());  // run_thread_body() now owns it
  handle_ = handle;
}

Thread::~Thread() {
  if (!handle_) return;
  if (pthread_equal(*handle_, pthread_self()) != 0) {
    pthread_detach(*handle_);
  } else {
    pthread_join(*handle_, nullptr);
  }
}

std::string format_thread_name(std::string_view pool_name, std::string_view suffix) {
  constexpr std::size_t max_name_bytes = 15;
  auto prefix_length = std::min(pool_name.size(), max_name_bytes - 1 - std::min(suffix.size(), max_name_bytes - 1));
  while (prefix_length > 0 && prefix_length < pool_name.size() &&
         (static_cast<unsigned char>(pool_name[prefix_length]) & 0xC0U) == 0x80U)
    --prefix_length;
  return std::string(pool_name.substr(0, prefix_length)).append("-").append(suffix).substr(0, max_name_bytes);
}

}  // namespace detail
}  // namespace pool
