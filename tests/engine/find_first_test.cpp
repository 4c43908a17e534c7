#include <doctest/doctest.h>

#include <atomic>
#include <cmath>
#include <latch>
#include <stdexcept>

#include "engine/many_threads.hpp"
#include "minsalt/find_first.hpp"

namespace minsalt::test {
namespace {

TEST_CASE("find_first gives the least match at any thread count and grain") {
  const ManyThreads many;
  for (const unsigned threads : {0U, 1U, 3U, 200U}) {
    for (const std::uint64_t grain : std::array<std::uint64_t, 4>{0, 1, 77, 5000}) {
      const FindResult result =
          find_first({10, 50'000}, [](std::uint64_t n) { return n % 9973 < 3; },
                     {.threads = threads, .grain = grain});
      CHECK(result.status == Status::found);
      CHECK(result.value == 9973);
      CHECK(result.next == 9974);
    }
  }
}

TEST_CASE("find_first reaches both ends of the 64-bit range") {
  CHECK(find_first({}, [](std::uint64_t) { return true; }).value == 0);
  const FindResult last =
      find_first({.from = kLastSalt - 999}, [](std::uint64_t n) { return n == kLastSalt; });
  CHECK(last.value == kLastSalt);
  CHECK_FALSE(last.next.has_value());
  const FindResult none =
      find_first({.from = kLastSalt - 999}, [](std::uint64_t) { return false; });
  CHECK(none.status == Status::exhausted);
  CHECK(none.tried == 1000);
  CHECK_FALSE(none.next.has_value());
}

TEST_CASE("a stalled thread holds the watermark, and its lower match still wins") {
  const ManyThreads many;
  std::latch higher_match_seen(1);
  std::atomic<bool> stalled = true;
  std::uint64_t highest_watermark_while_stalled = 0;
  const auto predicate = [&](std::uint64_t n) {
    if (n == 5) {
      higher_match_seen.wait();
      stalled = false;
    }
    if (n == 3000) higher_match_seen.count_down();
    return n == 5 || n == 3000;
  };
  const auto watch = [&](const Progress& progress) {
    if (stalled) highest_watermark_while_stalled = *progress.next;
  };
  CHECK(find_first({}, predicate,
                   {.threads = 8, .grain = 1, .on_progress = watch, .progress_interval = {}})
            .value == 5);
  CHECK(highest_watermark_while_stalled <= 5);
}

TEST_CASE("an exception reaches the caller only if a plain loop would meet it") {
  const ManyThreads many;
  std::latch thrown(1);
  const auto throws_above_match = [&](std::uint64_t n) {
    if (n == 2) thrown.wait();
    if (n != 50) return n == 2;
    thrown.count_down();
    throw std::runtime_error("above");
  };
  CHECK(find_first({}, throws_above_match, {.threads = 4, .grain = 1}).value == 2);

  const auto throws_below_match = [](std::uint64_t n) {
    if (n >= 700 && n < 900) throw std::runtime_error(std::to_string(n));
    return n == 900;
  };
  CHECK_THROWS_WITH_AS(find_first({}, throws_below_match, {.threads = 4}), "700",
                       std::runtime_error);
}

TEST_CASE("a stop ends even a huge grain, at a position below which all was checked") {
  std::stop_source stop;
  std::vector<std::atomic<bool>> seen(100'000);
  const auto predicate = [&](std::uint64_t n) {
    if (n < seen.size()) seen[n] = true;
    if (n == 1000) stop.request_stop();
    return false;
  };
  const FindResult result =
      find_first({}, predicate, {.grain = 1ULL << 50, .stop = stop.get_token()});
  CHECK(result.status == Status::stopped);
  CHECK(*result.next > 1000);
  CHECK(std::all_of(seen.begin(),
                    seen.begin() + std::min<std::ptrdiff_t>(
                                       static_cast<std::ptrdiff_t>(*result.next), std::ssize(seen)),
                    std::identity{}));
}

TEST_CASE("find_first gives the k least matches, and streams them in order") {
  const ManyThreads many;
  const auto is_multiple = [](std::uint64_t n) { return n % 7001 == 0; };
  const std::vector<std::uint64_t> expected{7001, 14'002, 21'003, 28'004};
  for (const unsigned threads : {1U, 5U}) {
    std::vector<std::uint64_t> streamed;
    const FindResult result = find_first(
        {.from = 1}, 4, is_multiple,
        {.threads = threads, .on_values = [&](auto values) { streamed.append_range(values); }});
    CHECK(result.values == expected);
    CHECK(result.value == 7001);
    CHECK(result.next == 28'005);
    CHECK(streamed == expected);
  }
  CHECK(find_first({.from = 1}, is_multiple, {.keep_hits = false}).value == 7001);
  const FindResult too_few = find_first({1, 30'000}, 5, is_multiple);
  CHECK(too_few.status == Status::exhausted);
  CHECK(too_few.values == expected);
  CHECK_FALSE(too_few.value.has_value());
}

TEST_CASE("find_min orders every kind of score exactly, and a tie goes to the least number") {
  const ManyThreads many;
  const auto find_value = [](const auto& get_score) {
    return find_min({0, 49'999}, get_score, {.threads = 4, .grain = 100}).value;
  };
  CHECK(find_value([](std::uint64_t n) { return (n + 1) % 1000; }) == 999);
  CHECK(find_value([](std::uint64_t n) { return kLastSalt - (n == 777); }) == 777);
  CHECK(find_value([](std::uint64_t n) { return 10 - static_cast<int>(n % 300); }) == 299);
  CHECK(find_value([](std::uint64_t n) { return std::abs(static_cast<double>(n) - 41.7) - 5; }) ==
        42);
  CHECK(find_value([](std::uint64_t n) { return n == 0 ? 0.0F : -0.0F; }) == 0);
  CHECK(find_value([](std::uint64_t n) { return n > 123 ? std::optional(n) : std::nullopt; }) ==
        124);
  CHECK(find_min({0, 9}, [](std::uint64_t) { return std::optional<int>(); }).status ==
        Status::exhausted);
  CHECK_THROWS_WITH(find_value([](std::uint64_t) { return std::nan(""); }),
                    doctest::Contains("NaN"));
}

TEST_CASE("progress shows the best value so far, and no hit") {
  std::stop_source stop;
  std::vector<std::uint64_t> best;
  const auto on_progress = [&](const Progress& progress) {
    CHECK(progress.hits.empty());
    if (progress.next <= 500) return;
    best.assign_range(progress.values);
    stop.request_stop();
  };
  const FindResult result =
      find_min({}, [](std::uint64_t n) { return n != 500; },
               {.stop = stop.get_token(), .on_progress = on_progress, .progress_interval = {}});
  CHECK(result.status == Status::stopped);
  CHECK(result.values == std::vector<std::uint64_t>{500});
  CHECK(best == result.values);
}

TEST_CASE("a generic search refuses the options that it cannot honour") {
  const FindJob job{.scanner = scan_with([](std::uint64_t) { return true; })};
  CHECK_THROWS_WITH(find(job, {.strategy = Strategy::sequential}), doctest::Contains("strategy"));
  CHECK_THROWS_WITH(find(job, {.backend = "scalar"}), doctest::Contains("backend"));
  CHECK_THROWS_WITH(find(job, {.on_hits = [](auto) {}}), doctest::Contains("on_values"));
  CHECK_THROWS_WITH(find({}), doctest::Contains("exactly one"));
  CHECK_THROWS_WITH(find({.count = 0, .scanner = job.scanner}), doctest::Contains("count"));
  CHECK_THROWS_WITH(find({.count = 2, .scorer = score_with([](std::uint64_t n) { return n; })}),
                    doctest::Contains("count"));
}

TEST_CASE("find_first refuses a bad range, thread count or scanner") {
  const auto never = [](std::uint64_t) { return false; };
  CHECK_THROWS_AS(find_first({2, 1}, never), std::invalid_argument);
  CHECK_THROWS_AS(find_first({}, never, {.threads = kMaxThreads + 1}), std::invalid_argument);
  CHECK_THROWS_WITH(find_first_by_range({5, 9}, [](Range) { return 4; }),
                    doctest::Contains("outside"));
}

}  // namespace
}  // namespace minsalt::test
