#include <oneapi/tbb/task.h>

#include <atomic>
#include <minsalt/hand_off.hpp>

#include "blocking_wait.hpp"

namespace minsalt::io_detail {

void suspend_compute(const std::function<void(std::function<void()>)>& start) {
  // Within a task the caller blocks instead, so that the wait-for graph has the edge.
  if (is_within_task()) return;
  // oneTBB orders the resumption, but ThreadSanitizer sees only this flag.
  std::atomic<bool> resumed = false;
  tbb::task::suspend([&](tbb::task::suspend_point point) {
    start([&resumed, point] {
      resumed.store(true, std::memory_order_release);
      tbb::task::resume(point);
    });
  });
  static_cast<void>(resumed.load(std::memory_order_acquire));
}

}  // namespace minsalt::io_detail
