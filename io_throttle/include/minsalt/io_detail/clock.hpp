#pragma once

#include <atomic>
#include <minsalt/io_detail/state.hpp>

namespace [[gnu::visibility("default")]] minsalt {
namespace io_detail {

/// Zero unless the clock is simulated.
extern std::atomic<Duration::rep> clock_offset;

/// The steady clock plus clock_offset. Every timer and measurement reads this.
Time now() noexcept;

/// `start + length`, or the end of time if that lies beyond it.
inline Time after(Duration length, Time start = now()) noexcept {
  return length < Time::max() - start ? start + length : Time::max();
}

}  // namespace io_detail
}  // namespace minsalt
