#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <minsalt/io_detail/job.hpp>

namespace [[gnu::visibility("default")]] minsalt {

/// As a limit: for each key, find the concurrency and rate with the most throughput.
inline constexpr int kAdaptive = -1;
/// As a limit: start everything at once. It is also the greatest limit.
inline constexpr int kNoLimit = 1 << 30;
/// The most blocking tasks that one throttle has in flight, and so the most threads that they use.
inline constexpr int kMaxIoThreads = 2048;

/// The delay before retry n is drawn from the upper half of first_delay * 2^(n-1).
struct RetryPolicy {
  /// The first one included, so 1 means no retries. At most 1,000. Attempts that an adaptive limit
  /// lost by overloading the server do not count.
  int attempts = 5;
  Timeout first_delay = std::chrono::milliseconds(100);
  /// Caps the delay. A task that is told to wait longer than this gives up, and its key's
  /// other tasks fail without running.
  Timeout longest_delay = std::chrono::minutes(2);
};

struct Watchdog {
  Timeout threshold = std::chrono::seconds(10);
  /// Is told once of each attempt that has run past the threshold, with the task's name and key
  /// and its time so far. It has a thread of its own, and must not throw. Empty: no watchdog.
  std::function<void(const TaskOptions&, std::chrono::nanoseconds)> report{};
};

struct ThrottleOptions {
  /// The most tasks in flight: a number from 1, kAdaptive or kNoLimit.
  int limit = kAdaptive;
  /// The most tasks in flight under an adaptive limit, over all keys. Up to 65,535.
  int adaptive_ceiling = 1024;
  /// The most tasks in flight that have the same key.
  int limit_per_key = kNoLimit;
  /// The most attempts that start in a second. 0: no rate limit.
  double rate = 0;
  /// How many may start at once under a rate limit, after a pause.
  int burst = 1;
  /// The most tasks that each caller has waiting. More costs memory, and looks further past tasks
  /// whose key is busy.
  std::size_t queue = 1024;
  RetryPolicy retry{};
  Watchdog watchdog{};
};

struct ThrottleStatistics {
  int limit = 0;
  int in_flight = 0;
  std::size_t queued = 0;  ///< Waiting for a slot or for a retry.

  // Since the throttle was made.
  std::uint64_t succeeded = 0;
  std::uint64_t failed = 0;
  std::uint64_t cancelled = 0;
  std::uint64_t retries = 0;
  std::uint64_t refusals = 0;  ///< Attempts that met an overloaded other side.
  /// Attempts that threw Retry or called back_off(), whether or not another one followed.
  std::uint64_t failed_attempts = 0;

  // Of the tasks that succeeded in the last 5 to 10 seconds. Latency leaves out the time in the
  // queue, and is exact to 7%.
  double per_second = 0;
  std::chrono::nanoseconds p50{};
  std::chrono::nanoseconds p90{};
  std::chrono::nanoseconds p99{};
};

}  // namespace minsalt
