#pragma once

#include <algorithm>
#include <minsalt/io_detail/state.hpp>

namespace minsalt::io_detail {

/// A token bucket, kept as the time at which it would be empty.
class RateLimit {
 public:
  RateLimit(double per_second, int burst)
      : interval_(std::chrono::ceil<Duration>(std::chrono::duration<double>(1 / per_second))),
        // Timers ring a little late. Without the millisecond, each start would push all later ones.
        credit_(interval_ * (burst - 1) + std::min<Duration>(interval_ / 2, kLateness)) {}

  /// The earliest time for the next start.
  Time next() const { return next_; }

  void spend(Time now) { next_ = std::max(next_, now - credit_) + interval_; }

 private:
  static constexpr std::chrono::milliseconds kLateness{1};

  Duration interval_;
  Duration credit_;
  Time next_ = Time::min();
};

}  // namespace minsalt::io_detail
