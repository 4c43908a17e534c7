#include <algorithm>
#include <latch>
#include <ranges>
#include <sstream>
#include <vector>

#include "io_throttle/probes.hpp"

using namespace minsalt;
using namespace probes;

using Visit = std::function<void(int)>;

TEST_CASE("for_each visits every item once, also those that ask for a retry") {
  constexpr int kItems = 20'000;
  std::vector<std::atomic<int>> visits(kItems);
  std::vector<std::atomic<bool>> asked(kItems);
  Throttle throttle({.limit = 4, .retry = {.attempts = 2, .first_delay = 0s}});
  const Visit visit = [&](int item) {
    const auto index = static_cast<std::size_t>(item);
    if (item % 100 < 3 && !asked[index].exchange(true)) throw Retry("again");
    ++visits[index];
  };
  SUBCASE("with random access") { throttle.for_each(std::views::iota(0, kItems), visit); }
  SUBCASE("without") {
    throttle.for_each(std::views::iota(0, kItems) | std::views::filter([](int) { return true; }),
                      visit);
  }
  CHECK(std::ranges::all_of(visits, [](int count) { return count == 1; }));
  CHECK(throttle.statistics().succeeded == kItems);
}

TEST_CASE("for_each reaches the limit, and follows it down") {
  Gate gate;
  Throttle throttle(16);
  std::jthread caller(
      [&] { throttle.for_each(std::views::iota(0, 200), Visit([&](int) { gate.task()(); })); });
  CHECK(gate.has_seen(16));
  throttle.set_limit(3);
  gate.let_through(16);
  CHECK(gate.has_seen(19));
  CHECK(eventually([&] { return gate.inside == 3; }));
  gate.peak = 0;
  gate.let_through();
  caller.join();
  CHECK(gate.peak <= 3);
  CHECK(gate.entered == 200);
}

TEST_CASE("for_each stops at the first error, or goes on and reports all") {
  Throttle throttle(1);
  int visited = 0;
  const Visit visit = [&](int item) {
    ++visited;
    if (item % 10 == 4) throw std::runtime_error("bad");
  };
  CHECK_THROWS_WITH(throttle.for_each(std::views::iota(0, 100), visit), "bad");
  CHECK(visited == 5);
  visited = 0;
  CHECK_THROWS_WITH(
      throttle.for_each(std::views::iota(0, 100), visit, {Errors::all, Siblings::await}),
      doctest::Contains("10 of"));
  CHECK(visited == 100);
  CHECK_THROWS_AS(throttle.for_each(std::views::iota(0, 100), visit, {.timeout = 0s}), TimedOut);
  CHECK(visited == 100);
}

TEST_CASE("for_each on a cancelled throttle ends, even for an endless range") {
  Throttle throttle(1);
  throttle.cancel();
  CHECK_THROWS_AS(throttle.for_each(std::views::iota(0), Visit([](int) {})), Cancelled);
}

TEST_CASE("for_each counts each item against the rate") {
  std::atomic<int> visited = 0;
  Throttle throttle({.limit = 4, .rate = 1.0 / 3600});
  std::jthread caller(
      [&] { throttle.for_each(std::views::iota(0, 3), Visit([&](int) { ++visited; })); });
  CHECK(eventually(
      [&] { return throttle.statistics().queued == 2 && throttle.statistics().in_flight == 0; }));
  CHECK(visited == 1);
  skip(1h);
  skip(1h);
  caller.join();
  CHECK(visited == 3);
}

TEST_CASE("map keeps the input's order, and an error stays with its item") {
  std::latch last_ran(1);
  std::istringstream input("1 2 3");
  Throttle throttle(3);
  const auto square = [&](int item) {
    if (item == 1) last_ran.wait();
    if (item == 2) throw std::runtime_error("two");
    if (item == 3) last_ran.count_down();
    return item * item;
  };
  std::vector<Future<int>> results;
  for (auto&& result : throttle.map(std::views::istream<int>(input), square))
    results.push_back(std::move(result));
  REQUIRE(results.size() == 3);
  CHECK(results[0].get() == 1);
  CHECK_THROWS_WITH(results[1].get(), "two");
  CHECK(results[2].get() == 9);
}

TEST_CASE("map reads only a little of an endless input, and cancels the rest when it is dropped") {
  int highest = 0;
  Throttle throttle({.limit = 2, .queue = 8});
  const auto stuck_from_100 = [&](const int& item) -> Task<int> {
    highest = item;
    if (item >= 100) co_await sleep_for(1h);
    co_return item;
  };
  int expected = 0;
  for (auto&& result : throttle.map(std::views::iota(0), stuck_from_100)) {
    CHECK(result.get() == expected);
    if (++expected == 100) break;
  }
  const ThrottleStatistics after = throttle.statistics();
  CHECK(highest <= 101);
  CHECK(after.succeeded + after.cancelled <= 110);
  CHECK(after.in_flight == 0);
}
