// Five small benchmarks for testing a regression check. SLOWDOWN=0.1 in the environment gives each 10% more work.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace {

template <class Step>
void repeat_step(benchmark::State& state, Step step) {
  const char* slowdown = std::getenv("SLOWDOWN");
  const auto step_count = std::lround(100 * (1 + (slowdown != nullptr ? std::strtod(slowdown, nullptr) : 0)));
  std::minstd_rand generator(static_cast<unsigned>(step_count > 0));
  for ([[maybe_unused]] const auto iteration : state) {
    for (long i = 0; i < step_count; ++i) benchmark::DoNotOptimize(step(generator));
  }
}

void generate_random_numbers(benchmark::State& state) {
  repeat_step(state, [](auto& generator) { return generator.discard(50), generator(); });
}

void sort_vector(benchmark::State& state) {
  repeat_step(state, [values = std::vector<unsigned long>(64)](auto& generator) mutable {
    std::generate(values.begin(), values.end(), std::ref(generator));
    std::sort(values.begin(), values.end());
    return values.front();
  });
}

void build_map(benchmark::State& state) {
  repeat_step(state, [](auto& generator) {
    std::map<unsigned long, int> counts;
    for (int i = 0; i < 32; ++i) ++counts[generator() % 64];
    return counts.size();
  });
}

void format_and_parse_number(benchmark::State& state) {
  repeat_step(state, [](auto& generator) { return std::stod(std::to_string(static_cast<double>(generator()) / 7)); });
}

void hash_string(benchmark::State& state) {
  repeat_step(state, [bytes = std::string(4096, 'x')](auto& generator) mutable {
    bytes[generator() % bytes.size()] = 'y';
    return std::hash<std::string>()(bytes);
  });
}

BENCHMARK(generate_random_numbers)->Name("steady");
BENCHMARK(sort_vector)->Name("sort");
BENCHMARK(build_map)->Name("tree");
BENCHMARK(format_and_parse_number)->Name("text");
BENCHMARK(hash_string)->Name("hash");

}  // namespace
