#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstdint>
#include <limits>
#include <memory>

#include "base/units.hpp"

namespace pooltune::stats {

/// Durations from 1 ns up, with every quantile within 0.8% of the true one. Each power of 2 has 64 buckets, allocated
/// on first use, so memory depends on the spread of the values and not on their number.
class Histogram {
 public:
  void add(std::chrono::nanoseconds time) {
    const auto value = static_cast<std::uint64_t>(std::max<std::int64_t>(time.count(), 0));
    // Row 0 holds 0 to 63 exactly. Row r holds the values of r + 6 bits, by the 6 bits after the leading one.
    const auto row = static_cast<std::size_t>(std::bit_width(value >> row_bits));
    ++get_or_create_row(row)[(row == 0 ? value : value >> (row - 1)) % row_length];
    ++count_;
    sum_ += static_cast<double>(value);
    min_ = std::min(min_, value);
    max_ = std::max(max_, value);
  }

  void merge(const Histogram& other);

  std::uint64_t get_count() const noexcept { return count_; }
  /// The mean, the maximum and the quantiles require at least one value.
  Seconds get_mean() const { return Seconds(sum_ / static_cast<double>(count_) * 1e-9); }
  Seconds get_max() const { return std::chrono::nanoseconds(max_); }
  /// The smallest value that at least `fraction` of the values do not exceed.
  Seconds compute_quantile(double fraction) const;

 private:
  static constexpr unsigned row_bits = 6;
  static constexpr std::size_t row_length = std::size_t{1} << row_bits;
  using Row = std::array<std::uint64_t, row_length>;

  Row& get_or_create_row(std::size_t row) {
    if (!rows_[row]) [[unlikely]] {
      rows_[row] = std::make_unique<Row>();
    }
    return *rows_[row];
  }

  std::array<std::unique_ptr<Row>, 64 - row_bits> rows_;
  std::uint64_t count_ = 0;
  double sum_ = 0;
  std::uint64_t min_ = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t max_ = 0;
};

}  // namespace pooltune::stats
