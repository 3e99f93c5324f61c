#include <chrono>
#include <iostream>
#include <pooltune/recommend.hpp>
#include <thread>

// Stands in for a database client.
struct Connection {
  void query() const { std::this_thread::sleep_for(std::chrono::milliseconds(2)); }
};

int main() {
  const auto answer = pooltune::recommend_per_thread([] { return [connection = Connection()] { connection.query(); }; },
                                                     {.name = "query", .max_size = 16});
  std::cout << answer.report;
  return answer.size >= 1 && answer.wait_service_ratio > 1 ? 0 : 1;
}
