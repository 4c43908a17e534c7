#include <oneapi/tbb/global_control.h>

#include <latch>
#include <random>
#include <vector>

#include "io_throttle/probes.hpp"

using namespace minsalt;
using namespace probes;

TEST_CASE("a limit of 64 is reached and never exceeded") {
  std::optional<tbb::global_control> control;
  SUBCASE("on however few cores") {}
  SUBCASE("when the host allows oneTBB one thread") {
    control.emplace(tbb::global_control::max_allowed_parallelism, 1);
  }
  Gate gate;
  Throttle throttle(64);
  for (int i = 0; i < 300; ++i) throttle.submit(gate.task());
  CHECK(gate.has_seen(64));
  CHECK(throttle.statistics().in_flight == 64);
  CHECK(throttle.statistics().queued == 236);
  gate.let_through();
  throttle.drain();
  CHECK(gate.peak == 64);
  CHECK(gate.entered == 300);
}

TEST_CASE("the limit shrinks while it is full, grows again, and drops nothing") {
  Gate gate;
  Throttle throttle(8);
  for (int i = 0; i < 40; ++i) throttle.submit(gate.task());
  CHECK(gate.has_seen(8));
  throttle.set_limit(2);
  gate.let_through(6);
  CHECK(eventually([&] { return throttle.statistics().succeeded == 6; }));
  CHECK(throttle.statistics().queued == 32);
  gate.peak = 0;
  gate.let_through(10);
  CHECK(gate.has_seen(18));
  CHECK(gate.peak == 2);
  throttle.set_limit(12);
  CHECK(gate.has_seen(28));
  CHECK(throttle.statistics().in_flight == 12);
  gate.let_through();
  throttle.drain();
  CHECK(throttle.statistics().succeeded == 40);
}

TEST_CASE("raising a limit that is still in debt starts only the difference") {
  Gate gate;
  Throttle throttle(6);
  for (int i = 0; i < 20; ++i) throttle.submit(gate.task());
  throttle.set_limit(1);
  throttle.set_limit(5);
  CHECK(throttle.statistics().in_flight == 6);
  throttle.set_limit(7);
  CHECK(throttle.statistics().in_flight == 7);
  throttle.set_limit(kNoLimit);
  CHECK(gate.has_seen(20));
  gate.let_through();
}

TEST_CASE("blocking tasks and coroutines share one limit") {
  Gate gate;
  Throttle throttle(2);
  throttle.submit(gate.task());
  throttle.submit(Coroutine([]() -> Task<> { co_await sleep_for(1h); }));
  throttle.submit(gate.task());
  CHECK(throttle.statistics().queued == 1);
  skip(1h);
  CHECK(gate.has_seen(2));
  gate.let_through();
}

TEST_CASE("a busy key holds up only its own tasks") {
  Gate busy;
  Throttle throttle({.limit = 5, .limit_per_key = 2});
  for (int i = 0; i < 20; ++i) throttle.submit(busy.task(), {.key = "busy"});
  CHECK(throttle.submit(Count([] { return 1; }), {.key = "other"}).get() == 1);
  CHECK(throttle.submit(Count([] { return 2; })).get() == 2);
  CHECK(busy.has_seen(2));
  busy.let_through();
  throttle.drain();
  CHECK(busy.peak == 2);
  CHECK(busy.entered == 20);
}

TEST_CASE("a rate limit lets a burst through, and then one task an interval") {
  Throttle throttle({.limit = 10, .rate = 1.0 / 3600, .burst = 3});
  for (int i = 0; i < 6; ++i) throttle.submit(Call([] {}));
  CHECK(throttle.statistics().queued == 3);
  skip(59min);
  CHECK(throttle.statistics().queued == 3);
  skip(1min);
  CHECK(throttle.statistics().queued == 2);
  skip(2h);
  CHECK(throttle.statistics().queued == 0);
}

TEST_CASE("an adaptive throttle comes down to what the server accepts") {
  int in_server = 0;
  Throttle throttle({.retry = {.attempts = 1000, .first_delay = 0s}});
  for (int i = 0; i < 12; ++i) {
    throttle.submit(Coroutine([&]() -> Task<> {
      if (in_server == 3) throw Retry("busy", {.overloaded = true});
      ++in_server;
      co_await sleep_for(1h);
    }));
  }
  CHECK(eventually([&] { return throttle.statistics().limit == 3; }));
  throttle.cancel();
  throttle.drain();
}

TEST_CASE("nested use at a limit of one does not deadlock or exceed it") {
  Gauge gauge;
  Throttle throttle({.limit = 1, .limit_per_key = 1, .queue = 1});
  Count tree;
  std::atomic<int> left = 30;
  tree = [&] {
    std::vector<Future<int>> children;
    for (int i = 0; i < 3 && --left >= 0; ++i)
      children.push_back(throttle.submit(tree, {.key = "k"}));
    int size = 1;
    for (Future<int>& child : children) size += child.get();
    gauge.enter();
    std::this_thread::yield();
    gauge.leave();
    return size;
  };
  CHECK(throttle.submit(tree, {.key = "k"}).get() == 31);
  CHECK(gauge.peak == 1);
}

TEST_CASE("nested use through another throttle or a plain group does not deadlock") {
  Throttle first(1);
  Throttle second(1);
  const Count back_to_first = [&] { return first.submit(Count([] { return 5; })).get(); };
  CHECK(first.submit(Count([&] { return second.submit(back_to_first).get(); })).get() == 5);
  CHECK(first.submit(Count([&] { return std::get<0>(fan_out(back_to_first)); })).get() == 5);
}

TEST_CASE("nested use through a group that was made outside the task does not deadlock") {
  Throttle throttle(1);
  Group shared(throttle);
  const Count through_group = [&] { return shared.start(Count([] { return 5; })).get(); };
  CHECK(throttle.submit(Count([&] { return std::get<0>(fan_out(through_group)); })).get() == 5);
}

TEST_CASE("tasks that each start more in their own group do not use up the threads") {
  Gauge gauge;
  Throttle throttle({.limit = 2, .queue = 8});
  Group crawl(throttle);
  std::function<void(int)> visit = [&](int depth) {
    gauge.enter();
    for (int i = 0; depth < 5 && i < 5; ++i) crawl.start(Call([&, depth] { visit(depth + 1); }));
    gauge.leave();
  };
  crawl.start(Call([&] { visit(0); }));
  crawl.wait();
  CHECK(gauge.entered == 1 + 5 + 25 + 125 + 625 + 3125);
  CHECK(gauge.peak < 256);
}

TEST_CASE("a task keeps its slot while it waits for calls outside its throttle") {
  Gate gate;
  Throttle throttle(1);
  for (int i = 0; i < 2; ++i) throttle.submit(Call([&] { fan_out(gate.task()); }));
  CHECK(gate.has_seen(1));
  CHECK(throttle.statistics().queued == 1);
  gate.let_through();
  throttle.drain();
  CHECK(gate.peak == 1);
}

TEST_CASE(
    "every accepted task ends exactly once under errors, cancellation, resizing and shutdown") {
  constexpr int kCallers = 4;
  constexpr int kEach = 250;
  constexpr int kHighest = 9;
  for (unsigned seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    Gauge gauge;
    std::vector<std::atomic<int>> runs(kCallers * kEach);
    std::vector<std::atomic<int>> ends(kCallers * kEach);
    std::atomic<int> wrong = 0;
    Throttle throttle(
        {.limit = 4, .limit_per_key = 3, .queue = 16, .retry = {.attempts = 2, .first_delay = 0s}});
    const auto body = [&](std::size_t id) {
      gauge.enter();
      std::this_thread::yield();
      gauge.leave();
      if (++runs[id] == 1 && id % 7 == 0) throw Retry("again");
      if (id % 5 == 0) throw std::runtime_error("failed");
    };
    const auto judge = [&](std::size_t id, Future<void> result) {
      ++ends[id];
      const int expected = id % 7 == 0 ? 2 : 1;
      try {
        result.get();
        wrong += runs[id] != expected || id % 5 == 0;
      } catch (const Cancelled&) {
        wrong += runs[id] >= expected;
      } catch (const std::runtime_error&) {
        wrong += runs[id] != expected || id % 5 != 0;
      }
    };
    const auto call = [&](std::size_t caller) {
      std::minstd_rand random(seed * kCallers + caller + 1);
      std::optional<Group> group;
      for (std::size_t id = caller * kEach; id < (caller + 1) * kEach; ++id) {
        if (!group || random() % 40 == 0)
          group.emplace(throttle, GroupOptions{.siblings = Siblings::await});
        const TaskOptions options{.key = std::string(random() % 3, 'k')};
        const Coroutine waiting = [&, id]() -> Task<> {
          co_await sleep_for(1us);
          body(id);
        };
        (random() % 2 == 0 ? group->start(waiting, options)
                           : group->start(Call([&, id] { body(id); }), options))
            .then([&, id](Future<void> result) { judge(id, std::move(result)); });
        if (random() % 10 == 0) throttle.set_limit(1 + static_cast<int>(random() % kHighest));
        if (random() % 100 == 0) group->cancel();
        if (seed % 3 == 0 && id == kEach / 2) throttle.cancel();
      }
    };
    {
      std::vector<std::jthread> callers;
      callers.reserve(kCallers);
      for (std::size_t caller = 0; caller < kCallers; ++caller) callers.emplace_back(call, caller);
    }
    CHECK(std::ranges::all_of(ends, [](int count) { return count == 1; }));
    CHECK(wrong == 0);
    CHECK(gauge.peak <= kHighest);
    const ThrottleStatistics after = throttle.statistics();
    CHECK(after.succeeded + after.failed + after.cancelled == kCallers * kEach);
    CHECK(after.in_flight == 0);
    CHECK(after.queued == 0);
  }
}

TEST_CASE("a callback that blocks its I/O thread does not delay the throttle's other tasks") {
  Gate task_gate;
  Gate callback_gate;
  Throttle throttle(2);
  for (int i = 0; i < 10; ++i) {
    throttle.submit(task_gate.task()).then([&](Future<void>) { callback_gate.task()(); });
  }
  task_gate.let_through();
  CHECK(callback_gate.has_seen(10));
  callback_gate.let_through();
}
