#include "stats/histogram.hpp"

#include <cmath>

namespace pooltune::stats {

void Histogram::merge(const Histogram& other) {
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    if (!other.rows_[row]) continue;
    auto& buckets = get_or_create_row(row);
    for (std::size_t i = 0; i < row_length; ++i) buckets[i] += (*other.rows_[row])[i];
  }
  count_ += other.count_;
  sum_ += other.sum_;
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
}

Seconds Histogram::compute_quantile(double fraction) const {
  // The epsilon keeps 0.07 * 100, which is 7.000000000000001, from rounding up to rank 8.
  const double rank = std::max(1.0, std::ceil(fraction * static_cast<double>(count_) - 1e-9));
  std::uint64_t cumulative_count = 0;
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    for (std::size_t i = 0; rows_[row] && i < row_length; ++i) {
      cumulative_count += (*rows_[row])[i];
      if (static_cast<double>(cumulative_count) < rank) continue;
      const std::uint64_t width = row == 0 ? 1 : std::uint64_t{1} << (row - 1);
      const std::uint64_t midpoint = (row == 0 ? i : (row_length + i) * width) + width / 2;
      return std::chrono::nanoseconds(std::clamp(midpoint, min_, max_));
    }
  }
  return get_max();
}

}  // namespace pooltune::stats
