#include "workload/network_workloads.hpp"

#include <sys/socket.h>

#include "base/errors.hpp"
#include "workload/cpu_workloads.hpp"
#include "workload/delay_server.hpp"

namespace pooltune::workload {
namespace {

class DelayClient {
 public:
  DelayClient(const DelayServer& server, const std::stop_token& stop)
      : connection_(server.open_connection()),
        stop_(stop),
        shutdown_on_stop_(stop, [this] { shutdown(connection_.get(), SHUT_RD); }) {}

  void run_round_trip() const {
    check_syscall(send(connection_.get(), "?", 1, MSG_NOSIGNAL), "cannot send to the built-in server");
    char reply = 0;
    if (check_syscall(recv(connection_.get(), &reply, 1, 0), "no reply from the built-in server") == 0 &&
        !stop_.stop_requested()) {
      throw MeasurementError("the built-in server closed the connection");
    }
  }

 private:
  Descriptor connection_;
  std::stop_token stop_;
  std::stop_callback<std::function<void()>> shutdown_on_stop_;
};

}  // namespace

Workload make_tcp_workload(Seconds delay) {
  return {"tcp", [server = std::make_shared<DelayServer>(delay)](const ThreadContext& context) -> TaskFunction {
            return [client = std::make_shared<DelayClient>(*server, context.stop)] { client->run_round_trip(); };
          }};
}

Workload make_mixed_workload(Seconds delay) {
  return {"mixed", [workloads = std::vector{make_hash_workload(), make_tcp_workload(delay), make_matrix_workload()}](
                       const ThreadContext& context) {
            std::vector<TaskFunction> tasks;
            tasks.reserve(workloads.size());
            for (const auto& workload : workloads) tasks.push_back(workload.make_task(context));
            return TaskFunction([tasks] {
              for (const auto& task : tasks) task();
            });
          }};
}

}  // namespace pooltune::workload
