// The layout of a GPU kernel's `arguments` and `output`, which the generators and the host share.
#pragma once

#include <cstddef>

namespace minsalt::detail::argument {

/// The most 32-bit words that a prefilter reads: a whole digest, and the condition's flags.
inline constexpr std::size_t kMaxPrefilterWords = 17;

/// Indexes into `arguments`. Offsets count words from the start of `tables`.
enum Index : std::size_t {
  kThreadCount,
  /// Thread t reads low row (kFirstLowRow + t) % kLowRowCount. The quotient is its high row.
  kFirstLowRow,
  kLowRowCount,
  kLowRowsOffset,
  /// A multiple of the chain count. The inner rows start at offset 0.
  kInnerRowCount,
  kTailRowsOffset,
  kTailRowCount,
  /// The number of candidate records that fit in `output`.
  kCapacity,
  /// The thread that uses kPlantedMasks in place of kMasks.
  kPlantedThread,
  /// For GpuPlan::condition: its run-time threshold, and the words of its Bloom filter.
  kZeroByteBias,
  kBloomOffset,
  /// A salt is a candidate if `((word ^ value) & mask) == 0` for each of its prefilter words.
  kValues,
};
inline constexpr std::size_t kMasks = kValues + kMaxPrefilterWords;
inline constexpr std::size_t kPlantedMasks = kMasks + kMaxPrefilterWords;
/// 2^0 to 2^31. The driver's compiler would turn a literal multiplier back into a shift.
inline constexpr std::size_t kPowersOfTwo = kPlantedMasks + kMaxPrefilterWords;
/// GpuPlan::constants.
inline constexpr std::size_t kConstants = kPowersOfTwo + 32;

/// `output` is the candidate count, then for each candidate its thread, its inner row, and its
/// prefilter words. The count includes candidates that did not fit.
inline constexpr std::size_t kRecordHeaderSize = 2;

}  // namespace minsalt::detail::argument
