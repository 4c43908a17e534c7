// A data race on purpose: two calls of a predicate write one variable.
#include <oneapi/tbb/global_control.h>

#include <atomic>

#include "minsalt/find_first.hpp"

int main() {
  const tbb::global_control two(tbb::global_control::max_allowed_parallelism, 2);
  std::atomic<int> inside = 0;
  std::uint64_t unguarded = 0;
  const auto race = [&](std::uint64_t n) {
    unguarded = n;
    // Relaxed, so that meeting here gives the two writes no order.
    inside.fetch_add(1, std::memory_order_relaxed);
    while (inside.load(std::memory_order_relaxed) < 2) {
    }
    return false;
  };
  minsalt::find_first({0, 1}, race, {.threads = 2});
  return unguarded > 1 ? 1 : 0;
}
