// Tasks that a test can hold, release and count.
#pragma once

#include <doctest/doctest.h>

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <future>
#include <minsalt/throttle.hpp>
#include <mutex>
#include <semaphore>
#include <stop_token>
#include <thread>

#include "minsalt/io_detail/clock.hpp"
#include "minsalt/io_detail/event_loop.hpp"

namespace probes {

using namespace std::chrono_literals;

/// Returns once `loop` has run the handlers of all timers that are due.
inline void run_due_timers(minsalt::io_detail::Loop loop) {
  struct Marker final : minsalt::io_detail::Alarm {
    void notify() noexcept override { expired.set_value(); }
    std::promise<void> expired;
  };
  // A new earliest timer makes Asio read the clock again. The other expires after all that are due.
  const auto markers = std::make_shared<std::array<Marker, 2>>();
  const auto expired = markers->back().expired.get_future();
  minsalt::io_detail::post(loop, [markers] {
    markers->front().set(minsalt::io_detail::Time::min());
    markers->back().set(minsalt::io_detail::now());
  });
  expired.wait();
  minsalt::io_detail::post(loop, [markers] {});  // They are destroyed after notify() has returned.
}

/// Moves the library's clock forward, so that a test of an hour's wait takes none.
inline void skip_time(minsalt::io_detail::Duration length) {
  using minsalt::io_detail::Loop;
  // On the loop, so that timers that were requested before this call are set before the skip.
  std::promise<void> skipped;
  const auto is_skipped = skipped.get_future();
  minsalt::io_detail::post([length, skipped = std::move(skipped)] mutable {
    minsalt::io_detail::clock_offset += length.count();
    skipped.set_value();
  });
  is_skipped.wait();
  run_due_timers(Loop::side);
  run_due_timers(Loop::main);
}

/// Spins until another thread has made the condition true. The time-out only ends a broken test.
inline bool eventually(const std::function<bool()>& condition) {
  const auto end = std::chrono::steady_clock::now() + 60s;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > end) return false;
    std::this_thread::yield();
  }
  return true;
}

/// Returns once the event loop has done all that it was given.
inline void settle() {
  minsalt::fan_out([]() -> minsalt::Task<> { co_return; });
}

/// Moves the library's clock, and returns once the timers that this made due have rung.
inline void skip(std::chrono::nanoseconds length) {
  settle();
  skip_time(length);
  settle();
}

inline void wait_for_stop(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait(lock, stop, [] { return false; });
}

/// Counts the tasks that are between enter() and leave().
struct Gauge {
  void enter() {
    const int count = ++inside;
    for (int seen = peak; seen < count && !peak.compare_exchange_weak(seen, count);) {
    }
    ++entered;
  }
  void leave() { --inside; }

  std::atomic<int> inside = 0;
  std::atomic<int> peak = 0;
  std::atomic<int> entered = 0;
};

/// Blocks its tasks until they are let through.
struct Gate : Gauge {
  std::function<void()> task() {
    return [this] {
      enter();
      passes.acquire();
      leave();
    };
  }
  void let_through(int count = 100'000) { passes.release(count); }
  bool has_seen(int count) {
    return eventually([&] { return entered == count; });
  }

  std::counting_semaphore<> passes{0};
};

/// So that the tests compile a few instances of each template, and not one for every lambda.
using Call = std::function<void()>;
using Count = std::function<int()>;
using Coroutine = std::function<minsalt::Task<>()>;
using Counting = std::function<minsalt::Task<int>()>;

inline Call failing(const char* cause) {
  return [cause] { throw std::runtime_error(cause); };
}

}  // namespace probes
