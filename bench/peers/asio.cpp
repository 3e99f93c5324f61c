// Boost 1.74 uses std::exchange without including its header.
#include <utility>
//
#include <boost/asio/defer.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

#include "pool/scenarios.hpp"

namespace bench {
namespace {

class AsioAdapter {
 public:
  explicit AsioAdapter(int worker_count) : pool_(worker_count) {}

  template <class F>
  void execute(F&& task) {
    boost::asio::post(pool_, std::forward<F>(task));
  }
  /// `defer` queues on the calling worker, without the lock.
  template <class F>
  void spawn_task(F&& task) {
    boost::asio::defer(pool_, std::forward<F>(task));
  }

 private:
  boost::asio::thread_pool pool_;
};

[[maybe_unused]] const bool registered = register_all_scenarios<AsioAdapter>("asio");

}  // namespace
}  // namespace bench
