#pragma once

#include <future>
#include <thread>
#include <utility>

namespace minsalt::detail {

/// Runs `function` on a detached thread, for driver calls that cannot be interrupted. Destroying
/// the future does not wait, so `function` must own all that it uses.
auto run_in_background(auto function) {
  std::packaged_task task(std::move(function));
  auto future = task.get_future();
  std::thread(std::move(task)).detach();
  return future;
}

}  // namespace minsalt::detail
