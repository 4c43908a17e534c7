#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <random>
#include <vector>

#include "io_throttle/probes.hpp"

using namespace minsalt;
using namespace probes;

namespace {

Task<int> at_once(int value) { co_return value; }

Task<int> after_sleep(int value, std::chrono::nanoseconds length) {
  co_await sleep_for(length);
  if (value < 0) throw std::runtime_error("negative");
  co_return value;
}

}  // namespace

TEST_CASE("thousands of coroutines wait at once, and wake in the order of their times") {
  constexpr int kTasks = 3000;
  std::vector<int> woken;
  std::minstd_rand random(1);
  Group staying;
  Group leaving;
  for (int i = 0; i < 2 * kTasks; ++i) {
    (i % 2 == 0 ? staying : leaving)
        .start(Coroutine([&woken, hours = 1 + static_cast<int>(random() % 500)]() -> Task<> {
          co_await sleep_for(hours * 1h);
          woken.push_back(hours);
        }));
  }
  settle();
  leaving.cancel();
  CHECK_THROWS_AS(leaving.wait(), Cancelled);
  skip(500h);
  staying.wait();
  CHECK(woken.size() == kTasks);
  CHECK(std::ranges::is_sorted(woken));
}

TEST_CASE("a task awaits other tasks, their errors too, and a long loop of them needs no stack") {
  const auto [sum] = fan_out(Counting([]() -> Task<int> {
    int total = co_await after_sleep(5, 0s);
    for (int i = 0; i < 100'000; ++i) total += co_await at_once(1);
    try {
      co_await after_sleep(-1, 0s);
    } catch (const std::runtime_error&) {
      total += 2;
    }
    co_return total;
  }));
  CHECK(sum == 100'007);
}

TEST_CASE("one coroutine's error cancels its sleeping sibling") {
  CHECK_THROWS_WITH(fan_out(after_sleep(1, 1000h), after_sleep(-1, 0s)), "negative");
}

TEST_CASE("a coroutine waits for a socket, and can be cancelled there") {
  std::array<int, 2> ends{};
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
  Group group;
  const Counting receive = [&]() -> Task<int> {
    co_await readable(ends[0]);
    char byte = 0;
    co_return read(ends[0], &byte, 1) == 1 ? byte : -1;
  };
  auto received = group.start(receive);
  settle();
  CHECK_FALSE(received.ready());
  group.start(Counting([&]() -> Task<int> {
    co_await writable(ends[1]);
    co_return static_cast<int>(write(ends[1], "x", 1));
  }));
  CHECK(received.get() == 'x');
  auto never = group.start(receive);
  settle();
  group.cancel();
  CHECK_THROWS_AS(never.get(), Cancelled);
  for (const int end : ends) close(end);
}

TEST_CASE("a coroutine that awaits a task of its own throttle lends its slot") {
  Throttle throttle(1);
  const Counting parent = [&]() -> Task<int> {
    co_return co_await throttle.submit(at_once(2)) +
        co_await throttle.submit(Count([] { return 3; }));
  };
  CHECK(throttle.submit(parent).get() == 5);
  CHECK(throttle.statistics().in_flight == 0);
}

TEST_CASE("a coroutine that would block the loop is told so") {
  Gate gate;
  Group others;
  auto pending = others.start(gate.task());
  CHECK_THROWS_AS(fan_out(Coroutine([&]() -> Task<> { co_return pending.get(); })),
                  std::logic_error);
  CHECK_THROWS_WITH(fan_out(Coroutine([]() -> Task<> { co_return Group().wait(); })),
                    doctest::Contains("with_group"));
  gate.let_through();
}

TEST_CASE("with_group joins its tasks before it ends") {
  using Body = std::function<Task<int>(Group&)>;
  const auto run = [](const Body& body) { return std::get<0>(fan_out(with_group(body))); };
  CHECK(run([](Group& group) -> Task<int> {
          auto one = group.start(after_sleep(1, 0s));
          auto two = group.start(Count([] { return 2; }));
          co_return co_await one + co_await two;
        }) == 3);
  CHECK_THROWS_WITH(run([](Group& group) -> Task<int> {
                      group.start(after_sleep(1, 1000h));
                      co_return co_await after_sleep(-1, 0s);
                    }),
                    "negative");
  // The body sees only that the sleeper was cancelled.
  CHECK_THROWS_WITH(run([](Group& group) -> Task<int> {
                      auto sleeper = group.start(after_sleep(1, 1000h));
                      group.start(after_sleep(-1, 0s));
                      co_return co_await sleeper;
                    }),
                    "negative");
}

TEST_CASE("on_thread blocks a thread, and not the loop") {
  Gate gate;
  Group group;
  auto blocked = group.start(on_thread([&] { gate.task()(); }));
  CHECK(gate.has_seen(1));
  CHECK(group.start(at_once(1)).get() == 1);
  gate.let_through();
  CHECK_NOTHROW(blocked.get());
}

TEST_CASE("back_off retries one step without a slot") {
  Throttle throttle({.limit = 1, .retry = {.attempts = 2, .first_delay = 1h, .longest_delay = 1h}});
  auto attempts = throttle.submit(Counting([]() -> Task<int> {
    int made = 1;
    while (co_await back_off(made)) ++made;
    co_return made;
  }));
  CHECK(throttle.submit(at_once(1)).get() == 1);
  CHECK_FALSE(attempts.ready());
  SUBCASE("until the policy says no") {
    skip(1h);
    CHECK(attempts.get() == 2);
  }
  SUBCASE("until it is cancelled") {
    throttle.cancel();
    CHECK_THROWS_AS(attempts.get(), Cancelled);
  }
  CHECK(throttle.statistics().in_flight == 0);
}
