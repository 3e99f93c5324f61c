#include "target/memory_guard.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "base/units.hpp"

namespace pooltune::target {
namespace {

/// Bytes per thread: measured if there are two sizes, and otherwise the upper bound that has no fixed memory.
double estimate_memory_slope(const std::map<int, double>& bytes_by_size) {
  constexpr double min_bytes_per_thread = 32 * 1024;  // its kernel stack, and the first pages of its user stack
  const auto [max_size, bytes] = *bytes_by_size.rbegin();
  if (bytes_by_size.size() == 1) return bytes / max_size;
  // From a size at most half as large if there is one, since close sizes differ mostly by noise.
  const auto above_half = bytes_by_size.upper_bound(max_size / 2);
  const auto [base_size, base_bytes] = above_half == bytes_by_size.begin() ? *above_half : *std::prev(above_half);
  return std::max((bytes - base_bytes) / (max_size - base_size), min_bytes_per_thread);
}

}  // namespace

void MemoryGuard::add_measurement(const Measurement& measurement) {
  const auto& configuration = measurement->configuration;
  if (configuration.layout != Layout::one_pool) return;
  auto& series = series_[configuration.parameters];
  const int size = measurement->peak.threads.value_or(configuration.size);
  if (measurement->failure) {
    series.min_failed_size = std::min(size, series.min_failed_size.value_or(size));
  } else if (measurement->peak.memory_bytes && size > 0) {
    series.bytes_by_size[size] =
        std::max(series.bytes_by_size[size], static_cast<double>(*measurement->peak.memory_bytes));
    if (series.min_failed_size <= size) series.min_failed_size.reset();
  }
}

MemoryGuard::Decision MemoryGuard::check_configuration(const Configuration& configuration, double max_bytes,
                                                       std::span<const int> allowed_sizes) const {
  const auto found = series_.find(configuration.parameters);
  if (found == series_.end() || found->second.bytes_by_size.empty()) return {};
  const auto& [bytes_by_size, min_failed_size] = found->second;
  const auto [max_size, bytes] = *bytes_by_size.rbegin();
  const double slope = estimate_memory_slope(bytes_by_size);
  const double projected = bytes + slope * (configuration.size - max_size);
  if (configuration.size <= max_size || projected <= max_bytes) return {};

  // A long extrapolation magnifies the slope's error, so first measure the largest size that should fit. With one
  // measured size even the next may exceed the bound; the trial's own memory limit then protects the host.
  const bool has_slope = bytes_by_size.size() > 1;
  const int min_size = has_slope ? max_size + std::max(1, max_size / 4) : max_size + 1;
  int size = max_size + static_cast<int>(std::max(0.0, 0.9 * (max_bytes - bytes) / slope));
  if (!has_slope) size = std::max(size, min_size);
  if (!allowed_sizes.empty()) {
    const auto above = std::ranges::upper_bound(allowed_sizes, size);
    size = above != allowed_sizes.begin() ? *std::prev(above) : 0;
    if (!has_slope && size < min_size && above != allowed_sizes.end()) size = *above;
  }
  if (size >= min_size && size < configuration.size && size < min_failed_size.value_or(configuration.size))
    return {.calibration_size = size};
  if (!has_slope) return {};
  return {.refusal =
              Failure{FailureKind::out_of_memory, fmt::format("not run: projected memory {} exceeds the limit of {}",
                                                              format_bytes(projected), format_bytes(max_bytes))}};
}

}  // namespace pooltune::target
