// Shared between minsalt's libraries. Not part of the API.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace [[gnu::visibility("default")]] minsalt {
namespace detail {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// How long one kind of worker's chunks should take. A longer chunk amortizes the cost of assigning
/// it, but is also the work wasted above the answer, so it stays a fraction of the search's age.
struct ChunkPolicy {
  Seconds min_duration;
  Seconds max_duration;
  double age_fraction = 1.0 / 16;
  /// The most that a chunk may exceed the one measured: a few cheap candidates say little about the
  /// next million.
  double max_growth = 4;

  Seconds get_duration(Seconds age) const {
    return std::max(std::min(age * age_fraction, max_duration), min_duration);
  }
};

/// Sizes one worker's chunks by its measured rate, so the cost of a candidate need not be known.
class ChunkSizer {
 public:
  /// Every size is a multiple of `unit`.
  explicit ChunkSizer(std::uint64_t unit) : unit_(unit), size_(unit) {}

  std::uint64_t get_size() const { return size_; }

  /// A chunk of `count` candidates took `elapsed`, and the search is now `age` old.
  void record_chunk(const ChunkPolicy& policy, std::uint64_t count, Seconds elapsed, Seconds age) {
    const auto measured = static_cast<double>(count);
    const double ideal = measured * policy.get_duration(age) / std::max(elapsed, Seconds(1e-9));
    const double limit = std::max(policy.max_growth * measured, static_cast<double>(size_));
    const double unit_count = std::min({ideal, limit, 0x1p62}) / static_cast<double>(unit_);
    size_ = static_cast<std::uint64_t>(std::max(unit_count, 1.0)) * unit_;
  }

 private:
  std::uint64_t unit_;
  std::uint64_t size_;
};

}  // namespace detail
}  // namespace minsalt
