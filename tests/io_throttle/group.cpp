#include <latch>
#include <minsalt/group.hpp>
#include <string>

#include "io_throttle/probes.hpp"

using namespace minsalt;
using namespace probes;

TEST_CASE("fan_out runs its calls at once and returns their typed results") {
  std::latch all_running(3);
  auto [name, owned, nothing] = fan_out(
      [&] {
        all_running.arrive_and_wait();
        return std::string("Ada");
      },
      [&] {
        all_running.arrive_and_wait();
        return std::make_unique<int>(36);
      },
      Call([&] { all_running.arrive_and_wait(); }));
  CHECK(name == "Ada");
  CHECK(*owned == 36);
}

TEST_CASE("by default the first error cancels the siblings, which are joined before it is thrown") {
  std::latch running(1);
  bool sibling_ended = false;
  Group group;
  group.start([&](const std::stop_token& stop) {
    running.count_down();
    wait_for_stop(stop);
    sibling_ended = true;
    throw std::runtime_error("second");
  });
  running.wait();
  group.start(failing("first"));
  CHECK_THROWS_WITH(group.wait(), "first");
  CHECK(sibling_ended);
  CHECK_THROWS_AS(group.start(failing("never runs")).get(), Cancelled);
}

TEST_CASE("siblings can be awaited, and all errors reported") {
  Group group({.errors = Errors::all, .siblings = Siblings::await});
  CHECK_THROWS_WITH(group.start(failing("one")).get(), "one");
  auto fine = group.start(Count([] { return current_stop_token().stop_requested() ? 0 : 7; }));
  group.start(failing("two"));
  std::size_t errors = 0;
  try {
    group.wait();
  } catch (const GroupError& error) {
    errors = error.errors().size();
    CHECK(std::string(error.what()) == "2 of the group's tasks failed; the first: one");
  }
  CHECK(errors == 2);
  CHECK(fine.get() == 7);
}

TEST_CASE("a deadline cancels a group, and wait says so even if the task returns normally") {
  GroupOptions options;
  SUBCASE("as a time-out") { options.timeout = 1h; }
  SUBCASE("as a point in time") { options.deadline = std::chrono::steady_clock::now() + 1h; }
  Group group(options);
  group.start(Call([] { wait_for_stop(current_stop_token()); }));
  skip(59min);
  CHECK_FALSE(group.stop_token().stop_requested());
  skip(1min);
  CHECK_THROWS_AS(group.wait(), TimedOut);
}

TEST_CASE(
    "a deadline that has passed runs nothing, and one that comes after the work harms nothing") {
  CHECK_THROWS_AS(fan_out({.timeout = -1s}, failing("never runs")), TimedOut);
  Group group({.timeout = 1h});
  group.start(Call([] {})).get();
  skip(2h);
  CHECK_NOTHROW(group.wait());
}

TEST_CASE("a stop token reaches the tasks of nested groups") {
  std::stop_source source;
  std::latch running(1);
  Group outer({.stop = source.get_token()});
  outer.start(Call([&] {
    fan_out(Call([&] {
      running.count_down();
      wait_for_stop(current_stop_token());
    }));
  }));
  running.wait();
  source.request_stop();
  CHECK_THROWS_AS(outer.wait(), Cancelled);
}

TEST_CASE("the time-out of a nested group is an error of its task") {
  CHECK_THROWS_AS(fan_out(Call([] { fan_out({.timeout = 0s}, Call([] {})); })), TimedOut);
}

TEST_CASE("neither a task nor its callable outlives its group") {
  auto captured = std::make_shared<int>();
  const std::weak_ptr<int> watch = captured;
  std::optional<Future<void>> future;
  {
    Group group;
    future = group.start(Call([captured = std::move(captured)] {}));
  }
  CHECK(watch.expired());
  CHECK_NOTHROW(future->get());
  CHECK_THROWS_AS(future->get(), std::logic_error);
}

TEST_CASE("a result that nobody takes does not outlive its group") {
  const auto shared = std::make_shared<int>();
  for (int i = 0; i < 200; ++i) {
    Group group;
    group.start([&] { return std::shared_ptr(shared); });
    group.wait();
    REQUIRE(shared.use_count() == 1);
  }
}

TEST_CASE("an exception that leaves a group's scope cancels its tasks") {
  const auto scope = [&] {
    Group group;
    group.start(Call([] { wait_for_stop(current_stop_token()); }));
    throw std::runtime_error("left");
  };
  CHECK_THROWS_WITH(scope(), "left");
}

TEST_CASE("a task may start more tasks in its group, but not wait for it") {
  Group group;
  group.start(Call([&] { group.start(Call([&] { group.wait(); })); }));
  CHECK_THROWS_WITH(group.wait(), "a task cannot wait for its own group");
}

TEST_CASE("a caller's wait runs no other work") {
  Gate gate;
  Group slow;
  for (int i = 0; i < 8; ++i) slow.start(gate.task());
  const auto caller = std::this_thread::get_id();
  CHECK(std::get<0>(fan_out(Count([&] { return std::this_thread::get_id() != caller; }))));
  gate.let_through();
}
