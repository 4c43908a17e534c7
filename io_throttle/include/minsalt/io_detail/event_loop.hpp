// The thread on which every coroutine, timer and socket of the process waits. It is Asio's loop
// behind a few functions, so that no other file compiles Asio. minsalt::http uses them too.
#pragma once

#include <functional>
#include <memory>
#include <minsalt/io_detail/awaiters.hpp>

namespace [[gnu::visibility("default")]] minsalt {
namespace io_detail {

/// Starts the loop unless it runs, or throws std::system_error. All else here needs it running.
void start_event_loop();

/// On this loop or the side loop.
bool on_event_loop() noexcept;

/// Has the loop call `function`, which must not throw. Any thread may call it.
void post(std::move_only_function<void()> function);

/// A second loop, for sockets that would keep the first too busy. It runs no Task. An Alarm or a
/// SocketWatch belongs to the loop on which it is set or made.
enum class Loop { main, side };

/// Starts that loop unless it runs. Throws std::system_error if it cannot.
void post(Loop loop, std::move_only_function<void()> function);

/// Has the loop call a function at a set time. Any thread may make or destroy it. A call that is
/// already due may still come after that, so the function must own what it touches.
class Timer {
 public:
  Timer(Time when, std::move_only_function<void()> function);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer();

 private:
  struct Call;
  Call* call_;  // Deleted by the loop.
};

/// Reports when a descriptor, which it does not own, is ready. For the loop's thread.
class SocketWatch {
 public:
  /// Throws std::system_error if the descriptor cannot be watched.
  explicit SocketWatch(int descriptor);
  SocketWatch(const SocketWatch&) = delete;
  SocketWatch& operator=(const SocketWatch&) = delete;
  ~SocketWatch();

  /// Calls `on_ready(write)` whenever the descriptor is ready in a wanted direction, or has failed.
  /// The call may destroy the watch.
  void on_ready(std::function<void(bool)> function);
  void want(bool read, bool write);

 private:
  struct Waits;
  std::shared_ptr<Waits> waits_;
};

}  // namespace io_detail
}  // namespace minsalt
