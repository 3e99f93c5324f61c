#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <vector>

#include "domain/size_verdict.hpp"
#include "stats/estimate.hpp"

namespace pooltune::accuracy {

/// The usual method. It doubles until a doubling gains under 3%, bisects to the knee to within 4%, and returns the
/// middle of the right sizes. Each size's throughput is the median of `repeat_count` runs.
inline int find_size_by_bisection(const std::function<double(int)>& measure_throughput, int max_size,
                                  int repeat_count) {
  const auto measure_median = [&](int size) {
    std::vector<double> values(repeat_count);
    std::ranges::generate(values, [&] { return measure_throughput(size); });
    return stats::compute_median(values);
  };
  std::map<int, double> throughputs;
  double peak = 0;
  for (int size = 1; size <= max_size; size *= 2) {
    peak = std::max(peak, throughputs[size] = measure_median(size));
    if (size > 2 && throughputs[size] < 1.03 * throughputs[size / 2]) break;
  }
  int high = std::ranges::find_if(throughputs, [&](auto entry) { return entry.second >= right_share * peak; })->first;
  for (int low = high / 2; high - low > std::max(1, high / 25);) {
    const int middle = (low + high) / 2;
    (measure_median(middle) >= right_share * peak ? high : low) = middle;
  }
  return std::min(max_size, (high + compute_max_right_size(high)) / 2);
}

}  // namespace pooltune::accuracy
