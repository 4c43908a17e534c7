#pragma once

#include <chrono>
#include <mutex>

namespace minsalt::io_detail {

/// A mutex that backs off under contention before it sleeps. The thread that holds it then passes
/// through many short critical sections with the data in its own cache, and unlocks without a
/// system call. With std::mutex, a submitter and a worker alternate at each task.
class [[gnu::visibility("default")]] BackoffMutex {
 public:
  void lock() {
    for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
      if (mutex_.try_lock()) return;
      const auto deadline = std::chrono::steady_clock::now() + kBackoff;
      while (std::chrono::steady_clock::now() < deadline) {
      }
    }
    mutex_.lock();
  }
  void unlock() { mutex_.unlock(); }

 private:
  static constexpr int kMaxAttempts = 8;
  static constexpr std::chrono::microseconds kBackoff{8};

  std::mutex mutex_;
};

/// Guards every throttle, since a wait-for cycle can pass through all of them. No user code runs
/// under it.
[[gnu::visibility("default")]] inline constinit BackoffMutex scheduler_mutex;
using SchedulerLock = std::unique_lock<BackoffMutex>;

}  // namespace minsalt::io_detail
