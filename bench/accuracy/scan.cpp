#include "scan.hpp"

#include <algorithm>
#include <chrono>

#include "application/search_options.hpp"
#include "base/errors.hpp"
#include "domain/size_verdict.hpp"
#include "model/configuration.hpp"

namespace pooltune::accuracy {

using namespace std::chrono_literals;

constexpr int size_limit = application::SearchOptions::default_max_size;

ReferenceScan::ReferenceScan(const workload::Workload& workload, const Topology& topology, std::uint64_t seed)
    : target_(workload, topology), random_(seed) {
  for (;; max_size_ = std::min(2 * max_size_, size_limit)) {
    run_size(max_size_);
    reference_.emplace(runs_, size_limit + 1);
    if (max_size_ >= std::clamp(5 * reference_->get_knee(), 32, size_limit)) break;
  }
}

void ReferenceScan::run_size(int size) {
  const Seconds cycle(reference_ ? size / reference_->get_throughput(size) : 0);
  const auto trial =
      target_.measure_configuration(model::make_fixed_configuration(size),
                                    {.duration = std::max<Seconds>(100ms, 6 * cycle), .deadline = Clock::now() + 20s});
  if (trial->throughput) runs_.push_back(trial);
  if (runs_.empty()) throw MeasurementError(trial->failure.value().message);
}

void ReferenceScan::run_rounds(Seconds timeout) {
  constexpr double target_error = 0.004;
  const auto deadline = Clock::now() + to_ticks(timeout);
  do {
    const int knee = reference_->get_knee();
    std::vector sizes{max_size_};
    for (int size = std::max(1, 2 * knee / 3); size < max_size_;
         size += size <= compute_max_right_size(knee) ? 1 + size / 10 : size / 2)
      sizes.push_back(size);
    std::shuffle(sizes.begin(), sizes.end(), random_);
    for (const int size : sizes) run_size(size);
    reference_.emplace(runs_, compute_max_right_size(knee));
  } while (reference_->get_error() > target_error && Clock::now() < deadline);
}

}  // namespace pooltune::accuracy
