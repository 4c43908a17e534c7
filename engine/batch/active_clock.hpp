#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace minsalt::detail {

/// Measures the time during which the process is not suspended. No system clock does: monotonic
/// clocks run under SIGSTOP, and CPU clocks stop in a filter that blocks. So a thread samples the
/// monotonic clock, and an interval between two samples counts as at most kMaxInterval.
class ActiveClock {
 public:
  using Duration = std::chrono::steady_clock::duration;

  /// The active time since construction. Any thread may call it.
  Duration sample_elapsed_time() {
    const std::scoped_lock lock(mutex_);
    const auto now = std::chrono::steady_clock::now();
    elapsed_ += std::min(now - last_sample_, kMaxInterval);
    last_sample_ = now;
    return elapsed_;
  }

 private:
  static constexpr Duration kMaxInterval = std::chrono::milliseconds(60);

  std::mutex mutex_;
  Duration elapsed_{};
  std::chrono::steady_clock::time_point last_sample_ = std::chrono::steady_clock::now();
  std::jthread sampler_thread_{[this](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    for (std::condition_variable_any timer; !stop.stop_requested(); sample_elapsed_time()) {
      timer.wait_for(lock, stop, kMaxInterval / 3, [] { return false; });
    }
  }};
};

}  // namespace minsalt::detail
