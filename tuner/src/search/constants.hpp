#pragma once

#include <array>

namespace pooltune::search {

// Every tuned number of the search. docs/method.md describes the procedure that they belong to.

/// Verification shows that the size reaches this share of the peak, and that the size which would make it oversized
/// stays under the next. The tolerance around 95% makes a smooth curve decidable in finite time.
inline constexpr double min_verified_share = 0.92;
inline constexpr double max_verified_share = 0.98;

/// The probability that a size outside that tolerance is verified, over all looks and all candidates.
inline constexpr double error_rate = 0.01;

/// The round counts at which a candidate is tested. Two rounds suffice without noise; growth by half wastes few rounds.
inline constexpr std::array confirmation_looks{2, 3, 4, 6, 9, 14, 21, 32, 48, 72, 108, 162};

/// The tolerance alone would accept sizes slightly off, so rounds continue until the size is this likely to be right...
inline constexpr double target_probability = 0.97;
/// ...or its share of the peak is known to this standard error, within which being off costs nothing.
inline constexpr double target_standard_error = 0.0025;

/// Throughput can pause and rise again, as when a device batches a deeper queue. So unless the CPUs are saturated, the
/// search examines this multiple of the size where throughput levelled off, and at least the minimum.
inline constexpr double examined_multiple = 5;
inline constexpr int min_examined_size = 32;

/// Above this share of the CPUs, more threads can add too little to move the knee.
inline constexpr double saturated_cpu_share = 0.985;

/// The noise assumed of a target whose repeats agree exactly: below the precision that any decision needs.
inline constexpr double min_noise = 0.001;

/// Bounds the record and the time for a target that is fast and very noisy.
inline constexpr int max_trial_count = 4000;

}  // namespace pooltune::search
