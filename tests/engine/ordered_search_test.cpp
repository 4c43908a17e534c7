#include "minsalt/detail/ordered_search.hpp"

#include <doctest/doctest.h>

#include <atomic>
#include <latch>
#include <ranges>
#include <thread>

#include "engine/many_threads.hpp"

namespace minsalt::test {
namespace {

TEST_CASE("the reduction joins the matches of two threads") {
  const ManyThreads many;
  std::latch both_inside(2);
  std::array<std::thread::id, 2> thread_ids;
  const auto predicate = [&](std::uint64_t n) {
    if (n < 2) {
      thread_ids.at(n) = std::this_thread::get_id();
      both_inside.arrive_and_wait();
    }
    return true;
  };
  CHECK(find_first({}, 3, predicate, {.threads = 2, .grain = 1}).values ==
        std::vector<std::uint64_t>{0, 1, 2});
  CHECK(thread_ids[0] != thread_ids[1]);
}

TEST_CASE("a blocked callback stalls no worker before the bound, and every worker at it") {
  constexpr std::uint64_t kBufferSize = 65'536;
  constexpr std::uint64_t kGrain = 100;
  constexpr std::uint64_t kCount = 4 * kBufferSize;
  const ManyThreads many;
  std::latch callback_entered(1);
  std::latch both_workers_continued(2);
  std::latch buffer_filled(1);
  std::atomic<std::uint64_t> tried_count = 0;
  const auto predicate = [&](std::uint64_t n) {
    if (n == kGrain || n == 2 * kGrain) {
      callback_entered.wait();
      both_workers_continued.arrive_and_wait();
    }
    if (++tried_count == kBufferSize) buffer_filled.count_down();
    return true;
  };
  std::vector<std::uint64_t> delivered;
  std::uint64_t tried_while_blocked = 0;
  const auto on_values = [&](std::span<const std::uint64_t> values) {
    if (delivered.empty()) {
      callback_entered.count_down();
      buffer_filled.wait();
      // Time for unbounded workers to overshoot. The check holds however long this takes.
      std::this_thread::sleep_for(std::chrono::milliseconds(30));
      tried_while_blocked = tried_count;
    }
    delivered.append_range(values);
  };
  const FindResult result =
      find_first({}, kCount, predicate,
                 {.threads = 2, .grain = kGrain, .keep_hits = false, .on_values = on_values});
  CHECK(tried_while_blocked >= kBufferSize);
  CHECK(tried_while_blocked <= 2 * kBufferSize + 4 * kGrain);
  CHECK(std::ranges::equal(delivered, std::views::iota(std::uint64_t{0}, kCount)));
  CHECK(result.values.empty());
}

TEST_CASE("an asynchronous worker's unchecked positions go to the CPU, and its matches count") {
  const FindJob job{.range = {0, 99'999}, .count = 3, .scanner = scan_with([](std::uint64_t n) {
                                                        REQUIRE(n >= 10);
                                                        return n == 15 || n == 70'000;
                                                      })};
  const RunOptions options{.threads = 1};
  const auto workload = detail::make_workload(job, options);
  detail::OrderedSearch search(workload, workload.goal, options);
  search.enable_async_workers();
  const Range range = search.acquire_range(1000).value().range;
  {
    const std::jthread cpu([&] { search.run_local_workers(); });
    search.complete_range({range, 10, std::array{ScoredValue{7}}, 10});
  }
  CHECK(search.take_result().values == std::vector<std::uint64_t>{7, 15, 70'000});
}

TEST_CASE("a scan's warning reaches on_warning once") {
  const detail::Workload<ScoredValue> workload{
      .goal = {{0, 9}}, .make_scan_function = [](const detail::WarningSink& warn) {
        return [warn](const auto& request, auto&) -> std::uint64_t {
          if (request.range.from == 0) warn("slow kernel");
          return 1;
        };
      }};
  for (const unsigned threads : {1U, 2U}) {
    std::vector<std::string> warnings;
    run_search(workload, {.threads = threads, .on_warning = [&](std::string_view text) {
                            warnings.emplace_back(text);
                          }});
    CHECK(warnings == std::vector<std::string>{"slow kernel"});
  }
}

}  // namespace
}  // namespace minsalt::test
