#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "domain/size_verdict.hpp"

namespace pooltune::search {

/// The sizes that a search may try.
struct SearchSpace {
  bool contains(int size) const {
    return size >= min_size && size <= max_size && (sizes.empty() || std::ranges::binary_search(sizes, size));
  }

  /// The smallest allowed size that is at least `size`.
  std::optional<int> round_up(int size) const {
    size = std::max(size, min_size);
    const auto found = std::ranges::lower_bound(sizes, size);
    if (size > max_size || (!sizes.empty() && (found == sizes.end() || *found > max_size))) return std::nullopt;
    return sizes.empty() ? size : *found;
  }

  /// The largest allowed size that is at most `size`.
  std::optional<int> round_down(int size) const {
    size = std::min(size, max_size);
    const auto found = std::ranges::upper_bound(sizes, size);
    if (size < min_size || (!sizes.empty() && (found == sizes.begin() || *std::prev(found) < min_size)))
      return std::nullopt;
    return sizes.empty() ? size : *std::prev(found);
  }

  /// The allowed size from `low` to `high` that is nearest to `size`.
  std::optional<int> find_nearest(double size, int low, int high) const {
    if (low > high) return std::nullopt;
    const auto rounded = static_cast<int>(std::clamp<double>(size + 0.5, low, high));
    const auto above = round_up(rounded);
    const auto below = round_down(rounded);
    if (!below || *below < low) return above <= high ? above : std::nullopt;
    return above && *above <= high && *above - size < size - *below ? above : below;
  }

  /// The largest size that would make `size` oversized if it were sufficient. It is 0 if none could be.
  int get_decisive_size(int size) const {
    const int decisive_size = compute_min_knee(size) - 1;
    const int rival = are_only_allowed_sizes_rivals ? round_down(decisive_size).value_or(0) : decisive_size;
    return rival > max_insufficient_size ? rival : 0;
  }

  int min_size = 1;
  int max_size = 1;
  std::vector<int> sizes{};  ///< ascending; if it is empty, every size of the range is allowed
  int initial_size = 1;
  std::optional<int> preferred_size{};  ///< the formula's, which is recommended if it is right
  std::optional<int> current_size{};
  int max_insufficient_size = 0;               ///< by Little's law, without a trial
  bool are_only_allowed_sizes_rivals = false;  ///< a size is not oversized for the sake of one that is not allowed
  bool is_deterministic = false;  ///< trials are predictions: none is repeated, and the knee is located exactly
};

}  // namespace pooltune::search
