#pragma once

#include <pthread.h>

#include <atomic>

namespace minsalt::detail {

/// Belongs to a resource that has threads, which a forked child does not inherit. Thread-safe.
class ForkDetector {
 public:
  /// Whether the first call was made by another process, from which this one was forked.
  bool is_inherited() {
    // Cheaper than getpid(), which is a system call.
    static std::atomic<unsigned> fork_depth = 1;
    [[maybe_unused]] static const int registration =
        pthread_atfork(nullptr, nullptr, [] { ++fork_depth; });
    unsigned owner_depth = 0;
    return !owner_depth_.compare_exchange_strong(owner_depth, fork_depth) &&
           owner_depth != fork_depth;
  }

 private:
  std::atomic<unsigned> owner_depth_ = 0;
};

}  // namespace minsalt::detail
