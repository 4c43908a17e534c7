#include "io_throttle/probes.hpp"
#include "rate_limit.hpp"
#include "retry.hpp"
#include "statistics.hpp"

using namespace minsalt;
using namespace probes;

TEST_CASE("retry delays double, are spread over their upper half, and are capped") {
  const RetryPolicy policy{.attempts = 1000, .first_delay = 100ms, .longest_delay = 10s};
  CHECK(io_detail::get_retry_delay(policy, 1, {}, 0) == 50ms);
  CHECK(io_detail::get_retry_delay(policy, 1, {}, 1) == 100ms);
  CHECK(io_detail::get_retry_delay(policy, 3, {}, 0.5) == 300ms);
  CHECK(io_detail::get_retry_delay(policy, 999, {}, 1) == 10s);
  CHECK_FALSE(io_detail::get_retry_delay(policy, 1000, {}, 0));
}

TEST_CASE(
    "a retry never comes sooner than it was told to, and gives up on a wait that is too long") {
  CHECK(io_detail::get_retry_delay({}, 1, {.wait = 5s}, 0) == 5s);
  CHECK(io_detail::get_retry_delay({}, 1, {.wait = 5s}, 1) == 5050ms);
  CHECK_FALSE(io_detail::get_retry_delay({}, 1, {.wait = 1h}, 0));
}

TEST_CASE("a rate holds over a long run although each timer rings late") {
  io_detail::RateLimit rate(1000, 1);
  io_detail::Time time{};
  for (int i = 0; i < 10'000; ++i) {
    rate.spend(time);
    time = rate.next() + 200us;
  }
  CHECK(time - io_detail::Time{} >= 9999ms);
  CHECK(time - io_detail::Time{} <= 10'001ms);
}

TEST_CASE("latency quantiles and throughput cover the last seconds only") {
  const io_detail::Time start{};
  io_detail::RecentLatency recent(start);
  for (int i = 1; i <= 100; ++i) recent.record(start + 1s, i * 1ms, 2);
  ThrottleStatistics soon;
  recent.fill(start + 8s, soon);
  CHECK(soon.per_second == 25);
  CHECK(soon.p50 / 1.0ms == doctest::Approx(50).epsilon(0.07));
  CHECK(soon.p90 / 1.0ms == doctest::Approx(90).epsilon(0.07));
  CHECK(soon.p99 / 1.0ms == doctest::Approx(99).epsilon(0.07));
  ThrottleStatistics later;
  recent.fill(start + 11s, later);
  CHECK(later.per_second == 0);
}
