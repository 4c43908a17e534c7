#include <pthread.h>

#include <cmath>
#include <string>
#include <system_error>
#include <vector>

#include "io_throttle/probes.hpp"

using namespace minsalt;
using namespace probes;

TEST_CASE("one task's exception harms no other") {
  Throttle throttle(1);
  auto bad = throttle.submit(failing("bad"));
  auto good = throttle.submit(Count([] { return 3; }));
  CHECK(good.get() == 3);
  CHECK_THROWS_WITH(bad.get(), "bad");
  CHECK(throttle.statistics().failed == 1);
}

TEST_CASE("a callback gets the result, before drain returns, and its own exception is kept") {
  Gate gate;
  Throttle throttle(1);
  throttle.submit(gate.task());
  const std::function<int(Future<int>)> twice = [](Future<int> result) { return 2 * result.get(); };
  auto doubled = throttle.submit(Count([] { return 4; })).then(twice);
  auto failed =
      throttle.submit(Count([]() -> int { throw std::runtime_error("bad"); })).then(twice);
  CHECK_FALSE(doubled.wait_for(1ms));
  gate.let_through();
  throttle.drain();
  CHECK(doubled.ready());
  CHECK(std::move(doubled).then(twice).get() == 16);
  CHECK_THROWS_WITH(failed.get(), "bad");
}

TEST_CASE("a chain of 100,000 callbacks needs no stack") {
  Gate gate;
  Throttle throttle(1);
  throttle.submit(gate.task());
  const std::function<int(Future<int>)> increment = [](Future<int> sum) { return sum.get() + 1; };
  Future<int> result = throttle.submit(Count([] { return 0; }));
  for (int i = 0; i < 100'000; ++i) result = std::move(result).then(increment);
  gate.let_through();
  CHECK(result.get() == 100'000);
}

TEST_CASE_TEMPLATE("the greatest value of any duration type never expires", Duration,
                   std::chrono::nanoseconds, std::chrono::seconds, std::chrono::hours,
                   std::chrono::duration<double>) {
  Throttle throttle({.limit = 1, .queue = 1, .retry = {.longest_delay = Duration::max()}});
  Group group(throttle, {.timeout = Duration::max()});
  auto sleeper = group.start(Coroutine([]() -> Task<> { co_await sleep_for(Duration::max()); }));
  skip(1000h);
  CHECK_FALSE(sleeper.ready());
  group.cancel();
  // At a limit of 1 the children run only while this task waits.
  const Count wait_for_child = [&] {
    throttle.submit(Call([] {}));
    const bool is_accepted = throttle.try_submit(Call([] {}), Duration::max()).has_value();
    return is_accepted && throttle.submit(Call([] {})).wait_for(Duration::max());
  };
  CHECK(throttle.submit(wait_for_child).get() == 1);
}

TEST_CASE("a wrong function does not satisfy the constraint of map and for_each") {
  CHECK(ItemFunction<void (*)(int&), std::vector<int>&>);
  CHECK_FALSE(ItemFunction<void (*)(int&), const std::vector<int>&>);
  CHECK_FALSE(ItemFunction<void (*)(const std::string&), std::vector<int>&>);
  CHECK_FALSE(ItemFunction<Call, std::vector<int>&>);
}

TEST_CASE("a full queue refuses try_submit, times out, and blocks submit") {
  Gate gate;
  Throttle throttle({.limit = 1, .queue = 4});
  std::atomic<int> accepted = 0;
  std::atomic<int> refused = 0;
  std::jthread caller([&] {
    while (throttle.try_submit(gate.task())) ++accepted;
    refused = throttle.try_submit(gate.task(), 2ms) ? -1 : 1;
    throttle.submit(gate.task());
    ++accepted;
  });
  CHECK(eventually([&] { return refused != 0; }));
  CHECK(refused == 1);
  CHECK(accepted == 5);
  // Another caller has a queue of its own.
  CHECK(throttle.try_submit(gate.task()));
  gate.let_through();
  caller.join();
  throttle.drain();
  CHECK(gate.entered == 7);
}

TEST_CASE("callers take turns, however much one has queued") {
  ThrottleOptions options{.limit = 1};
  TaskOptions task;
  SUBCASE("at the throttle's limit") {}
  SUBCASE("at a key's limit") {
    options = {.limit = 8, .limit_per_key = 1};
    task.key = "host";
  }
  Gate gate;
  std::string order;
  Throttle throttle(options);
  throttle.submit(gate.task(), task);
  Group greedy(throttle);
  Group modest(throttle);
  for (int i = 0; i < 6; ++i) greedy.start(Call([&] { order += 'g'; }), task);
  for (int i = 0; i < 2; ++i) modest.start(Call([&] { order += 'm'; }), task);
  gate.let_through();
  throttle.drain();
  CHECK(order == "gmgmgggg");
}

TEST_CASE("cancelling one caller leaves the others alone") {
  Gate gate;
  Throttle throttle(1);
  auto running = throttle.submit(gate.task());
  Group leaving(throttle);
  leaving.start(failing("never runs"));
  auto staying = throttle.submit(Count([] { return 1; }));
  leaving.cancel();
  CHECK_THROWS_AS(leaving.wait(), Cancelled);
  gate.let_through();
  CHECK(staying.get() == 1);
}

TEST_CASE("a throttle drains when it is destroyed") {
  std::atomic<int> done = 0;
  {
    Throttle throttle(2);
    for (int i = 0; i < 100; ++i) throttle.submit(Call([&] { ++done; }));
  }
  CHECK(done == 100);
}

TEST_CASE("cancel stops running tasks, drops queued ones, and frees a blocked submitter") {
  Throttle throttle({.limit = 1, .queue = 1});
  throttle.submit(Call([] { wait_for_stop(current_stop_token()); }));
  std::optional<Future<void>> queued;
  std::optional<Future<void>> blocked;
  std::jthread caller([&] {
    queued = throttle.submit(failing("never runs"));
    blocked = throttle.submit(failing("never runs"));
  });
  CHECK(eventually([&] { return throttle.statistics().queued == 1; }));
  throttle.cancel();
  caller.join();
  throttle.drain();
  CHECK_THROWS_AS(queued->get(), Cancelled);
  CHECK_THROWS_AS(blocked->get(), Cancelled);
}

TEST_CASE("a task cannot drain its own throttle") {
  Throttle throttle(2);
  CHECK_THROWS_AS(throttle.submit(Call([&] { throttle.drain(); })).get(), std::logic_error);
}

TEST_CASE("a retry holds no slot while it waits, and gives up at last") {
  std::atomic<int> attempts = 0;
  Throttle throttle({.limit = 1, .retry = {.attempts = 2, .first_delay = 2h, .longest_delay = 2h}});
  auto retried = throttle.submit(Call([&] {
    ++attempts;
    throw Retry("flaky");
  }));
  CHECK(throttle.submit(Count([] { return 1; })).get() == 1);
  CHECK(throttle.statistics().in_flight == 0);
  CHECK(throttle.statistics().queued == 1);
  SUBCASE("when its attempts are spent") {
    CHECK(eventually([&] {
      skip(10min);
      return retried.ready();
    }));
    CHECK_THROWS_WITH(retried.get(), "flaky (gave up after attempt 2)");
    CHECK(attempts == 2);
  }
  SUBCASE("at once when it is cancelled") {
    throttle.cancel();
    CHECK_THROWS_AS(retried.get(), Cancelled);
    CHECK(attempts == 1);
  }
}

TEST_CASE("a task that gives up does not make the task around it retry") {
  int outer_runs = 0;
  Throttle inner({.retry = {.attempts = 1}});
  CHECK_THROWS(fan_out(Call([&] {
    ++outer_runs;
    inner.submit(Call([] { throw Retry("flaky"); })).get();
  })));
  CHECK(outer_runs == 1);
}

TEST_CASE("a wait that the other side asks for pauses its key, and no other") {
  Throttle throttle({.limit = 1, .retry = {.attempts = 1, .longest_delay = 2h}});
  CHECK_THROWS(throttle.submit(Call([] { throw Retry("busy", {true, 1h}); }), {.key = "a"}).get());
  auto same = throttle.submit(Count([] { return 1; }), {.key = "a"});
  CHECK(throttle.submit(Count([] { return 2; }), {.key = "b"}).get() == 2);
  CHECK(throttle.statistics().queued == 1);
  CHECK(throttle.statistics().refusals == 1);
  skip(1h);
  CHECK(same.get() == 1);
}

TEST_CASE("a wait above longest_delay fails the key's tasks without running them") {
  Gate gate;
  Throttle throttle({.limit = 1, .retry = {.longest_delay = 1h}});
  throttle.submit(gate.task());
  auto refused = throttle.submit(Call([] { throw Retry("busy", {true, 3h}); }), {.key = "a"});
  auto queued = throttle.submit(failing("never runs"), {.key = "a"});
  gate.let_through();
  CHECK_THROWS_WITH(refused.get(), "busy (gave up after attempt 1)");
  CHECK_THROWS_WITH(queued.get(),
                    "not started: the server requested a pause of 10800 s, above the limit of 3600 "
                    "s (retry.longest_delay)");
  CHECK_THROWS_WITH(throttle.submit(failing("never runs"), {.key = "a"}).get(),
                    doctest::Contains("not started"));
  CHECK(throttle.submit(Count([] { return 2; }), {.key = "b"}).get() == 2);
  skip(150min);
  auto paused = throttle.submit(Count([] { return 1; }), {.key = "a"});
  CHECK(throttle.statistics().queued == 1);
  skip(30min);
  CHECK(paused.get() == 1);
}

TEST_CASE("statistics give the latency of what has just ended") {
  Throttle throttle(4);
  throttle.submit(Coroutine([]() -> Task<> { co_await sleep_for(1h); }));
  skip(1h);
  throttle.drain();
  const ThrottleStatistics statistics = throttle.statistics();
  CHECK(statistics.limit == 4);
  CHECK(statistics.succeeded == 1);
  CHECK(statistics.per_second > 0);
  CHECK(statistics.p50 / 1.0h == doctest::Approx(1).epsilon(0.07));
}

TEST_CASE("the watchdog reports a slow task once, by its name") {
  Gate gate;
  std::atomic<int> reports = 0;
  std::string names;
  const auto report = [&](const TaskOptions& task, std::chrono::nanoseconds age) {
    if (age > 1h) names += task.name;
    ++reports;
  };
  Throttle throttle({.limit = 2, .watchdog = {.threshold = 1h, .report = report}});
  throttle.submit(Call([] {}), {.name = "quick"}).get();
  throttle.submit(gate.task(), {.name = "slow"});
  skip(61min);
  CHECK(eventually([&] { return reports == 1; }));
  throttle.submit(gate.task(), {.name = "+later"});
  skip(61min);
  CHECK(eventually([&] { return reports == 2; }));
  CHECK(names == "slow+later");
  gate.let_through();
}

TEST_CASE("when no thread can start, tasks share those there are, or fail with the cause") {
  // New threads ask for a stack larger than the address space.
  const auto set_stack = [](std::size_t size) {
    pthread_attr_t attributes;
    pthread_getattr_default_np(&attributes);
    std::size_t before = 0;
    pthread_attr_getstacksize(&attributes, &before);
    pthread_attr_setstacksize(&attributes, size);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
    return before;
  };
  Gate gate;
  // Two, since earlier tests may have left more idle threads than one throttle uses.
  std::array<Throttle, 2> holders{Throttle(kNoLimit), Throttle(kNoLimit)};
  for (Throttle& holder : holders) holder.submit(gate.task());
  CHECK(gate.has_seen(2));
  const std::size_t usual = set_stack(std::size_t{1} << 60);
  Throttle starved(1);
  int submitted = 2;
  std::string cause;
  // The holders take over the idle threads that earlier tests have left.
  while (cause.empty()) {
    for (Throttle& holder : holders) holder.submit(gate.task());
    submitted += 2;
    try {
      starved.submit(Call([] {})).get();
    } catch (const std::system_error& error) {
      cause = error.what();
    }
  }
  CHECK(cause.contains("cannot start a thread"));
  for (int i = 0; i < 20; ++i, ++submitted) holders[0].submit(gate.task());
  gate.let_through();
  for (Throttle& holder : holders) holder.drain();
  set_stack(usual);
  CHECK(gate.entered == submitted);
  CHECK_NOTHROW(starved.submit(Call([] {})).get());
}

TEST_CASE("options out of range are refused") {
  for (const ThrottleOptions& options :
       std::vector<ThrottleOptions>{{.limit = 0},
                                    {.limit = -2},
                                    {.adaptive_ceiling = 0},
                                    {.limit_per_key = 0},
                                    {.rate = -1},
                                    {.rate = NAN},
                                    {.rate = 1e-12},
                                    {.burst = 0},
                                    {.queue = 0},
                                    {.retry = {.attempts = 0}},
                                    {.retry = {.first_delay = -1s}},
                                    {.watchdog = {.threshold = 0s}}}) {
    CHECK_THROWS_AS(Throttle{options}, std::invalid_argument);
  }
  CHECK_THROWS_AS(Throttle(1).set_limit(0), std::invalid_argument);
}
