#pragma once

#include <cstdint>
#include <limits>

#include "minsalt/detail/require_cxx20.hpp"

namespace [[gnu::visibility("default")]] minsalt {

inline constexpr std::uint64_t kLastSalt = std::numeric_limits<std::uint64_t>::max();

/// The numbers `from` to `to`, both included, so that a range can hold 2^64-1.
struct Range {
  std::uint64_t from = 0;
  std::uint64_t to = kLastSalt;

  /// The first `count` numbers (at least 1), or all if there are fewer.
  Range first(std::uint64_t count) const {
    return {from, to - from < count ? to : from + (count - 1)};
  }

  bool operator==(const Range&) const = default;
};

}  // namespace minsalt
