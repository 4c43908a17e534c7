// Coroutine tasks: calls that hold no thread while they wait.
#pragma once

#include "minsalt/io_detail/require_cxx20.hpp"
// These follow it, since <coroutine> has its own #error.
#include <chrono>
#include <concepts>
#include <coroutine>
#include <exception>
#include <minsalt/io_detail/awaiters.hpp>
#include <minsalt/task_errors.hpp>
#include <stop_token>
#include <utility>

namespace [[gnu::visibility("default")]] minsalt {

template <class T = void>
class Task;

namespace io_detail {

template <class T>
struct Returns {
  template <std::convertible_to<T> U = T>
  void return_value(U&& result) {
    value.emplace(std::forward<U>(result));
  }
  Value<T> value;
};

template <>
struct Returns<void> {
  void return_void() {}
  static inline Value<void> value;  // Never read. As a member it would add to every frame.
};

template <class T>
struct Promise : Pooled, Returns<T> {
  struct Return : std::suspend_always {
    std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> self) noexcept {
      return self.promise().caller;
    }
  };

  Task<T> get_return_object() { return Task<T>(*this); }
  std::suspend_always initial_suspend() noexcept { return {}; }
  Return final_suspend() noexcept { return {}; }
  void unhandled_exception() { error = std::current_exception(); }

  std::coroutine_handle<> caller = std::noop_coroutine();
  std::exception_ptr error;
};

template <class F, class T>
class CoroutineJob;

}  // namespace io_detail

/// A coroutine that yields a T. It starts when it is given to a group or a throttle, or when
/// another Task awaits it. All Tasks run on one event-loop thread, so a Task must not block or
/// compute for long. It may await a Task, a Future and this library's waits, and nothing else.
template <class T>
class [[nodiscard]] Task {
 public:
  using promise_type = io_detail::Promise<T>;

  Task(Task&& other) noexcept : coroutine_(std::exchange(other.coroutine_, nullptr)) {}
  Task& operator=(Task other) noexcept {
    std::swap(coroutine_, other.coroutine_);
    return *this;
  }
  ~Task() {
    if (coroutine_) coroutine_.destroy();
  }

  /// Runs the task as a part of the awaiting one, in its slot.
  auto operator co_await() && noexcept {
    struct Call : std::suspend_always {
      // A callee that ends without waiting returns here, so a loop of such calls needs no stack.
      bool await_suspend(std::coroutine_handle<> caller) {
        callee.resume();
        callee.promise().caller = caller;
        return !callee.done();
      }
      T await_resume() {
        return io_detail::take<T>(callee.promise().error, callee.promise().value);
      }
      std::coroutine_handle<promise_type> callee;
    };
    return Call{{}, coroutine_};
  }

 private:
  friend promise_type;
  template <class, class>
  friend class io_detail::CoroutineJob;

  explicit Task(promise_type& promise)
      : coroutine_(std::coroutine_handle<promise_type>::from_promise(promise)) {}

  std::coroutine_handle<promise_type> coroutine_;
};

/// The stop token of the task, of either kind, that calls it. Outside a task it never stops.
std::stop_token current_stop_token();

// Each of these is for co_await, and throws Cancelled as soon as the task is asked to stop.

/// Waits for `length`.
[[nodiscard]] inline io_detail::Sleep sleep_for(Timeout length) { return io_detail::Sleep(length); }

/// Waits until a socket or pipe can be read. One task at a time may wait for a descriptor.
[[nodiscard]] inline io_detail::SocketWait readable(int descriptor) { return {descriptor, false}; }

/// Waits until a socket or pipe can be written. One task at a time may wait for a descriptor.
[[nodiscard]] inline io_detail::SocketWait writable(int descriptor) { return {descriptor, true}; }

/// Retries one step of a task, after it has failed `attempts` times: gives up the task's slot,
/// waits as the throttle's RetryPolicy says, takes a slot again and yields true. Yields false at
/// once if the policy allows no further attempt.
[[nodiscard]] inline io_detail::BackOff back_off(int attempts, Setback setback = {}) {
  return {attempts, setback};
}

}  // namespace minsalt
