#pragma once

#include <chrono>
#include <minsalt/io_detail/awaiters.hpp>
#include <minsalt/io_detail/state.hpp>
#include <minsalt/timeout.hpp>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace [[gnu::visibility("default")]] minsalt {

/// The result of one task: its value or its exception, to be taken once. One thread at a time may
/// use it. Dropping it neither waits for the task nor cancels it. Once the result is taken, every
/// member throws std::logic_error.
template <class T>
class Future {
 public:
  Future(io_detail::State& state, io_detail::Value<T>& value) : state_(&state), value_(&value) {}
  Future(Future&&) noexcept = default;
  Future& operator=(Future other) noexcept {
    std::swap(state_, other.state_);
    std::swap(value_, other.value_);
    return *this;
  }
  ~Future() {
    if (state_.get()) state_->abandon();
  }

  /// Whether the task has ended.
  bool ready() const { return state().is_ready(); }

  /// Blocks until the task has ended, or `timeout` has passed. Returns ready().
  bool wait_for(Timeout timeout) { return state().wait(timeout); }

  /// Blocks until the task has ended, and returns its value or throws its exception. The thread
  /// runs no other work meanwhile. A Task or a callback must not block: there it throws
  /// std::logic_error unless ready().
  T get() {
    state().wait();
    const Future taken = std::move(*this);
    return io_detail::take<T>(taken.state_->error, *taken.value_);
  }

  /// get() for a Task.
  auto operator co_await() {
    struct Awaiter final : io_detail::CoroutineWait {
      explicit Awaiter(Future& awaited)
          : CoroutineWait({.state = &awaited.state()}), future(awaited) {}
      T await_resume() { return future.get(); }
      Future& future;
    };
    return Awaiter(*this);
  }

  /// Calls `callback(Future<T>)` once the result is ready: on the thread that ends the task, or on
  /// this one if it has ended. Keep it short. Its own result or exception is the returned future's.
  template <std::invocable<Future> F>
  auto then(F callback) && {
    using Result = std::remove_cvref_t<std::invoke_result_t<F, Future>>;
    struct Then final : io_detail::Continuation {
      Then(Future&& from, F&& call)
          : Continuation(from.state()), source(std::move(from)), function(std::move(call)) {}
      void run() noexcept override {
        try {
          value.emplace(
              io_detail::invoke_storable(std::move(*function), Future(std::move(source))));
        } catch (...) {
          error = std::current_exception();
        }
        function.reset();
      }
      void clear_result() noexcept override {
        error = nullptr;
        value.reset();
      }
      Future source;
      std::optional<F> function;
      io_detail::Value<Result> value;
    };
    io_detail::State& source = state();
    auto* then = new Then(std::move(*this), std::move(callback));
    Future<Result> result(*then, then->value);
    source.chain(*then);
    return result;
  }

 private:
  io_detail::State& state() const {
    if (!state_.get()) throw std::logic_error("this future's result has already been taken");
    return *state_;
  }

  io_detail::Ref<io_detail::State> state_;
  io_detail::Value<T>* value_;
};

}  // namespace minsalt
