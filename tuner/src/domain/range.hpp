#pragma once

namespace pooltune {

/// A closed interval.
template <class T>
struct Range {
  T low{};
  T high{};
};

}  // namespace pooltune
