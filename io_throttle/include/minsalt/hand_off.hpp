// Blocking calls from a compute thread.
#pragma once

#include <functional>
#include <minsalt/group.hpp>
#include <utility>

namespace [[gnu::visibility("default")]] minsalt {
namespace io_detail {

/// Suspends the calling oneTBB task until the function that it gives to `start` is called.
/// Does nothing on an I/O thread.
void suspend_compute(const std::function<void(std::function<void()>)>& start);

}  // namespace io_detail

/// For a oneTBB task: runs `work` on an I/O thread or the event loop, and returns its result or
/// throws its exception. Meanwhile the compute thread goes on with other tasks of its arena. The
/// caller may come back on another thread, so it must hold no lock.
template <Work F>
ResultOf<F> hand_off(F work) {
  using Result = ResultOf<F>;
  Group group;
  std::optional<Future<Result>> result = group.start(std::move(work));
  io_detail::suspend_compute([&](std::function<void()> resume) {
    std::move(*result).then([&result, resume = std::move(resume)](Future<Result> ended) {
      result = std::move(ended);
      resume();
    });
  });
  return result->get();
}

}  // namespace minsalt
