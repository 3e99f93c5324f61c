// Replays recorded traces of the JDK's ThreadPoolExecutor, step by step.
#include <condition_variable>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "pool/settings.hpp"
#include "support.hpp"

namespace pool::test {
namespace {

using nlohmann::json;

class TraceReplayer {
 public:
  explicit TraceReplayer(const json& trace)
      : policy_(parse_rejection(trace["policy"].get<std::string>())), workers_(make_options(trace)) {}
  TraceReplayer(const TraceReplayer&) = delete;
  TraceReplayer& operator=(const TraceReplayer&) = delete;
  ~TraceReplayer() {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
    state_changed_.notify_all();
  }

  void apply_step(const json& step) {
    const auto operation = step["op"].get<std::string>();
    if (operation == "submit") submit_task(step);
    if (operation == "set_core") workers_.set_core_size(step["size"].get<int>());
    if (operation == "set_max") workers_.set_max_size(step["size"].get<int>());
    if (operation == "shutdown") workers_.shutdown();
    if (operation == "shutdown_now") {
      caller_run_ids_.clear();
      for (auto& task : workers_.shutdown_now()) task();
      EXPECT_EQ(json(caller_run_ids_), step["returned"]);
    }
    if (operation == "finish") {
      const std::lock_guard lock(mutex_);
      finished_ids_.insert(step["task"].get<int>());
      state_changed_.notify_all();
    }
  }

  /// A task is queued if its lifetime token has not expired and it is not running. The queue order is verified
  /// indirectly, by which tasks run in later steps.
  json get_state() {
    const auto stats = workers_.stats();
    const std::lock_guard lock(mutex_);
    std::set<int> queued_ids;
    for (const auto& [id, token] : lifetime_tokens_) {
      if (!token.expired() && !running_ids_.contains(id)) queued_ids.insert(id);
    }
    return {stats.threads, running_ids_, stats.active, queued_ids, stats.queued, workers_.terminated()};
  }

  static json get_expected_state(const json& step) {
    return {step["threads"],        step["running"].get<std::set<int>>(),
            step["running"].size(), step["queued"].get<std::set<int>>(),
            step["queued"].size(),  step["terminated"]};
  }

 private:
  Options make_options(const json& trace) const {
    const auto queue = trace["queue"].get<std::string>();
    return {.core = trace["core"].get<int>(),
            .max = trace["max"].get<int>(),
            .queue = queue == "bounded" ? Queue::bounded(trace["capacity"].get<int>()) : parse_queue(queue),
            .rejection = policy_,
            .keep_alive = 1h};
  }

  void submit_task(const json& step) {
    const int id = step["task"];
    auto token = std::make_shared<int>(id);
    lifetime_tokens_[id] = token;
    caller_run_ids_.clear();
    const auto get_overflow_count = [&] {
      const auto stats = workers_.stats();
      return stats.rejected + stats.discarded + stats.ran_in_caller;
    };
    const auto initial_overflow_count = get_overflow_count();
    bool threw = false;
    try {
      workers_.execute([this, token = std::move(token)] { run_task(*token); }, Priority{step.value("priority", 0)});
    } catch (const Rejected&) {
      threw = true;
    }
    const bool jdk_discards_silently = policy_ == Rejection::caller_runs && workers_.is_shutdown();
    EXPECT_EQ(threw, step["threw"].get<bool>() || jdk_discards_silently);
    EXPECT_EQ(!caller_run_ids_.empty(), step["ran_in_caller"]);
    EXPECT_EQ(get_overflow_count() > initial_overflow_count, step["policy_invoked"]);
  }

  void run_task(int id) {
    if (std::this_thread::get_id() == caller_thread_id_) return caller_run_ids_.push_back(id);
    std::unique_lock lock(mutex_);
    running_ids_.insert(id);
    state_changed_.wait(lock, [&] { return is_stopping_ || finished_ids_.contains(id); });
    running_ids_.erase(id);
  }

  const std::thread::id caller_thread_id_ = std::this_thread::get_id();
  const Rejection policy_;
  std::vector<int> caller_run_ids_;
  std::map<int, std::weak_ptr<int>> lifetime_tokens_;
  std::mutex mutex_;
  std::condition_variable state_changed_;
  std::set<int> running_ids_;
  std::set<int> finished_ids_;
  bool is_stopping_ = false;
  ThreadPool workers_;
};

TEST(Jdk, EveryTraceReplaysIdentically) {
  if (std::string_view(POOLTUNE_TEST_DATA).empty()) GTEST_SKIP() << "POOLTUNE_TEST_DATA is not set";
  std::ifstream lines(POOLTUNE_TEST_DATA "/executor/jdk17-traces.jsonl");
  int trace_count = 0;
  for (std::string line; std::getline(lines, line) && !HasFailure();) {
    const auto trace = json::parse(line);
    SCOPED_TRACE(++trace_count);
    TraceReplayer replayer(trace);
    for (const auto& step : trace["steps"]) {
      SCOPED_TRACE(step.dump());
      replayer.apply_step(step);
      ASSERT_TRUE(wait_until([&] { return replayer.get_state() == TraceReplayer::get_expected_state(step); }))
          << replayer.get_state();
    }
  }
  EXPECT_EQ(trace_count, 300);
}

}  // namespace
}  // namespace pool::test
