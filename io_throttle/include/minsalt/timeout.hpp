#pragma once

#include <chrono>

#include <minsalt/io_detail/require_cxx20.hpp>

namespace [[gnu::visibility("default")]] minsalt {

/// A std::chrono::nanoseconds that any duration converts to. The conversion saturates, so
/// `std::chrono::hours::max()` means "never", where the standard conversion would overflow.
struct Timeout : std::chrono::nanoseconds {
  constexpr Timeout() : std::chrono::nanoseconds(0) {}

  template <class Rep, class Period>
  constexpr Timeout(std::chrono::duration<Rep, Period> value)
      : std::chrono::nanoseconds(convert_saturating(value)) {}

 private:
  static constexpr std::chrono::nanoseconds convert_saturating(auto value) {
    constexpr std::chrono::duration<double> kBound(9.2e9);  // 2^63 ns is 9.22e9 s.
    if (value <= -kBound) return min();
    return value < kBound ? std::chrono::ceil<std::chrono::nanoseconds>(value) : max();
  }
};

}  // namespace minsalt
