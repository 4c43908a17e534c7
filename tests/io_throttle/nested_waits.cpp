// Waits by a task for other tasks: each would deadlock, or exhaust the threads, without lending.
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <latch>
#include <minsalt/search.hpp>
#include <vector>

#include "io_throttle/probes.hpp"

using namespace minsalt;
using namespace probes;

TEST_CASE("a timed wait returns although its lent slot is taken, and the debt is repaid") {
  Gate gate;
  Throttle throttle(1);
  throttle
      .submit(Call([&] {
        Group group(throttle);
        auto child = group.start(Call([] { wait_for_stop(current_stop_token()); }));
        CHECK_FALSE(child.wait_for(1ms));
        CHECK(throttle.statistics().in_flight == 2);
        group.cancel();
      }))
      .get();
  for (int i = 0; i < 3; ++i) throttle.submit(gate.task());
  CHECK(throttle.statistics().in_flight == 1);
  gate.let_through();
}

TEST_CASE("tasks of two full throttles call each other") {
  for (const int limit : {1, 8}) {
    for (const bool is_coroutine : {false, true}) {
      CAPTURE(limit);
      CAPTURE(is_coroutine);
      Throttle first(limit);
      Throttle second(limit);
      std::latch all_running(2 * limit);
      const auto arrive = [&] { all_running.arrive_and_wait(); };
      const Count leaf = [] { return 1; };
      std::vector<Future<int>> results;
      for (int i = 0; i < 2 * limit; ++i) {
        Throttle& own = i % 2 == 0 ? first : second;
        Throttle* other = i % 2 == 0 ? &second : &first;
        const Counting awaiting = [&, other]() -> Task<int> {
          co_await on_thread(arrive);
          co_return co_await other->submit(leaf);
        };
        const Count blocking = [&, other] {
          arrive();
          return other->submit(leaf).get();
        };
        results.push_back(is_coroutine ? own.submit(awaiting) : own.submit(blocking));
      }
      for (Future<int>& result : results) CHECK(result.get() == 1);
    }
  }
}

TEST_CASE("a task waits for an earlier outside task that submits to its throttle") {
  Throttle throttle(1);
  std::latch slot_taken(1);
  Group outside;
  Future<int> earlier = outside.start(Count([&] {
    slot_taken.wait();
    return throttle.submit(Count([] { return 5; })).get();
  }));
  SUBCASE("directly") {}
  SUBCASE("through a callback") {
    earlier = std::move(earlier).then([](Future<int> result) { return result.get(); });
  }
  const Count waiter = [&] {
    slot_taken.count_down();
    return earlier.get();
  };
  CHECK(throttle.submit(waiter).get() == 5);
}

TEST_CASE("a task keeps its slot while it waits for a queued task of an independent throttle") {
  Gate gate;
  Throttle inner(1);
  Throttle outer(1);
  inner.submit(gate.task());
  for (int i = 0; i < 2; ++i) outer.submit(Call([&] { inner.submit(gate.task()).get(); }));
  CHECK(eventually([&] { return inner.statistics().queued == 1; }));
  CHECK(outer.statistics().queued == 1);
  gate.let_through();
}

TEST_CASE("a parallel algorithm in a task gets workers, which can wait for the same throttle") {
  const tbb::global_control workers(tbb::global_control::max_allowed_parallelism, 2);
  // The body gets all its data through this atomic, since ThreadSanitizer cannot see the fork.
  static std::atomic<const Call*> body;
  Throttle throttle(1);
  const Call run_algorithm = [&] {
    const auto task_thread = std::this_thread::get_id();
    std::latch both_running(2);
    std::atomic<int> sum = 0;
    const Call wait_in_worker = [&] {
      both_running.arrive_and_wait();
      if (std::this_thread::get_id() != task_thread) sum += throttle.submit([] { return 1; }).get();
    };
    body = &wait_in_worker;
    tbb::parallel_for(0, 2, [](int) { (*body)(); }, tbb::simple_partitioner());
    CHECK(sum == 1);
  };
  throttle.submit(Call([&] { tbb::task_arena(2).execute(run_algorithm); })).get();
  const int concurrency = tbb::this_task_arena::max_concurrency();
  CHECK(throttle.submit(tbb::this_task_arena::max_concurrency).get() == concurrency);
  if (concurrency > 1) throttle.submit(run_algorithm).get();
}

TEST_CASE("a search in a task has a filter that waits for the same throttle") {
  Throttle throttle(1);
  const auto filter = [&](const Hit& hit) {
    return throttle.submit(Count([&] { return hit.salt % 2; })).get() == 1;
  };
  const Count count_hits = [&] {
    const minsalt::Job job{.message = "{salt}", .zero_bits = 8, .count = 200, .filter = filter};
    return std::ssize(search(job, {.threads = 2, .grain = 256}).hits);
  };
  CHECK(throttle.submit(count_hits).get() == 200);
}

TEST_CASE("a recursive tree of blocking tasks needs few threads") {
  Gauge threads;
  Throttle throttle(8);
  std::function<int(int)> count_nodes;
  const auto sum_children = [&](int depth, const std::function<Future<int>(Count)>& start) {
    std::vector<Future<int>> children;
    for (int i = 0; i < 4 && depth < 7; ++i) {
      children.push_back(start([&, depth] { return count_nodes(depth + 1); }));
    }
    int sum = 1;
    threads.enter();
    for (Future<int>& child : children) sum += child.get();
    threads.leave();
    return sum;
  };
  SUBCASE("through the throttle") {
    count_nodes = [&](int depth) {
      return sum_children(depth, [&](const Count& child) { return throttle.submit(child); });
    };
  }
  SUBCASE("through a group in each task") {
    count_nodes = [&](int depth) {
      Group group(throttle);
      return sum_children(depth, [&](const Count& child) { return group.start(child); });
    };
  }
  CHECK(throttle.submit(Count([&] { return count_nodes(0); })).get() == 21845);
  CHECK(threads.peak < 400);
}

TEST_CASE("a throttle that has all its threads delays no other, nor its own coroutines") {
  Gate gate;
  Throttle busy({.limit = kNoLimit, .queue = 2 * kMaxIoThreads});
  for (int i = 0; i < kMaxIoThreads + 5; ++i) busy.submit(gate.task());
  CHECK(gate.has_seen(kMaxIoThreads));
  CHECK(busy.statistics().queued == 5);
  CHECK(Throttle(1).submit(Count([] { return 1; })).get() == 1);
  CHECK(busy.submit(Counting([]() -> Task<int> { co_return 2; })).get() == 2);
  gate.let_through();
  busy.drain();
  CHECK(gate.peak == kMaxIoThreads);
}

TEST_CASE("more blocking tasks than the arena has slots wait behind a busy key, and none fails") {
  constexpr int kParentCount = 2 * kMaxIoThreads + 100;
  Gauge parents;
  Throttle throttle({.limit = 8, .limit_per_key = 1, .queue = kParentCount});
  throttle.submit(Coroutine([]() -> Task<> { co_await sleep_for(1h); }), {.key = "busy"});
  const Call parent = [&] {
    parents.enter();
    throttle.submit(Call([] {}), {.key = "busy"}).get();
    parents.leave();
  };
  for (int i = 0; i < kParentCount; ++i) throttle.submit(parent);
  CHECK(eventually(
      [&] { return parents.entered >= kMaxIoThreads && throttle.statistics().in_flight == 1; }));
  skip(1h);
  throttle.drain();
  CHECK(throttle.statistics().failed == 0);
  CHECK(parents.entered == kParentCount);
  CHECK(parents.peak <= kMaxIoThreads + 8);
}
