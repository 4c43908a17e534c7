#include "io_throttle/probes.hpp"
#include "io_throttle/server_models.hpp"

using namespace minsalt;
using namespace probes;

namespace {

/// Checks the adaptive control against the best fixed limit, or against a quota if that is 0.
void check_share(std::string_view name, int best_limit, double share) {
  constexpr unsigned kSeedCount = 6;
  auto models = simulation::get_tuning_models();
  models.append_range(simulation::get_validation_models());
  const auto model = std::ranges::find(models, name, &simulation::Model::name);
  INFO(std::string(name));
  REQUIRE(model != models.end());
  const simulation::Experiment& experiment = model->experiment;
  const auto run = simulation::get_mean_run(experiment, kAdaptive, kSeedCount);
  const double best_seconds =
      best_limit == 0 ? simulation::find_best_fixed_seconds(experiment, 1)
                      : simulation::get_mean_run(experiment, best_limit, kSeedCount).seconds;
  CHECK(best_seconds / run.seconds >= share);
  CHECK(run.failures_per_call < (best_limit == 0 ? 0.2 : 0.05));
  CHECK(run.lost_count == 0);
}

}  // namespace

TEST_CASE("the adaptive limit is within 15% of the best in a job of 100 calls") {
  const simulation::Experiment experiment{.server = simulation::make_quadratic(),
                                          .call_count = 100};
  CHECK(simulation::get_mean_run(experiment, kAdaptive, 1).seconds <
        1.15 * simulation::get_mean_run(experiment, 10, 1).seconds);
}

TEST_CASE("the adaptive limit gets 95% of the best throughput of three kinds of server") {
  for (const std::string suffix : {"", "_noisy"}) {
    check_share("quadratic" + suffix, 10, 0.95);
    check_share("queueing" + suffix, 64, 0.95);
    check_share("capped" + suffix, 20, 0.95);
  }
}

TEST_CASE("the adaptive limit recovers when capacity halves or doubles") {
  check_share("quadratic_halves", 5, 0.92);
  check_share("quadratic_doubles", 20, 0.92);
  check_share("queueing_halves", 32, 0.92);
  check_share("queueing_doubles", 128, 0.92);
  check_share("capped_halves", 10, 0.92);
  check_share("capped_doubles", 40, 0.92);
}

TEST_CASE("the adaptive limit does not keep filling a server's queue") {
  const simulation::Experiment experiment{.server = simulation::make_queueing(),
                                          .call_count = 40'000};
  CHECK(simulation::get_mean_run(experiment, kAdaptive, 1).mean_limit < 50);
}

TEST_CASE("the adaptive limit stays below errors, a jump in latency, and a cap past the best") {
  check_share("errors_above_20", 20, 0.95);
  check_share("cliff", 25, 0.9);
  check_share("cliff_noisy", 25, 0.9);
  check_share("cliff_at_12", 12, 0.9);
  check_share("slow_before_cap", 7, 0.9);
}

TEST_CASE("a cap that answers with Retry-After is not mistaken for a rate limit") {
  check_share("retry_after_above_4", 4, 0.9);
  check_share("retry_after_above_20", 20, 0.88);
}

TEST_CASE("errors that take longer than successes do not collapse the adaptive limit") {
  check_share("late_errors_above_30", 30, 0.8);
  check_share("timeouts_above_10", 10, 0.8);
}

TEST_CASE("no call is lost to slow errors above a cap of 2") {
  CHECK(simulation::get_mean_run({simulation::make_slow_errors(2, 100)}, kAdaptive, 6).lost_count ==
        0);
}

TEST_CASE("calls that reach the server out of order do not mislead the adaptive limit") {
  check_share("cliff_reordered", 25, 0.9);
  check_share("capped_reordered", 20, 0.93);
}

TEST_CASE("heavy-tailed latency does not hold the adaptive limit down") {
  check_share("sigma_1_5", 64, 0.9);
  check_share("stragglers", 64, 0.9);
  check_share("stragglers_unbounded", 1024, 0.85);
}

TEST_CASE("the adaptive rate follows a quota, and no call runs out of attempts") {
  for (const char* name : {"bucket_10", "bucket_30", "bucket_200", "bucket_200_burst_10",
                           "window_150_in_3_s", "retry_after_burst_100"}) {
    check_share(name, 0, 0.9);
  }
}

TEST_CASE("failures that do not depend on load do not slow the other calls") {
  check_share("random_refusals", 64, 0.93);
  check_share("random_errors", 64, 0.93);
  check_share("one_dead_call", 64, 0.93);
}

TEST_CASE("a run against a server that is down, or that refuses at random, ends in bounded time") {
  for (const int success_count : {0, 500}) {
    const auto get_seconds = [&](bool reports_overload) {
      const simulation::Server server{.reports_overload = reports_overload,
                                      .down_after = success_count};
      return simulation::get_mean_run({server}, kAdaptive, 2).seconds;
    };
    CHECK(get_seconds(false) < 10);
    CHECK(get_seconds(true) < 100);
  }
  for (const double share : {0.2, 0.5}) {
    CAPTURE(share);
    CHECK(simulation::get_mean_run({{.random_failure_share = share}}, kAdaptive, 2).seconds < 60);
  }
}

TEST_CASE("calls that always fail get only their attempts, and do not delay the end of a run") {
  const auto check_run = [](const std::function<bool(int)>& is_dead) {
    for (const bool reports_overload : {false, true}) {
      CAPTURE(reports_overload);
      const simulation::Server server{.work = [](double) { return 10; },
                                      .noise = 0.2,
                                      .is_dead = is_dead,
                                      .dead_calls_report_overload = reports_overload};
      const auto run =
          simulation::get_mean_run({.server = server, .call_count = 101}, kAdaptive, 6);
      CHECK(run.seconds < 2);
      CHECK(run.max_dead_attempt_count == RetryPolicy{}.attempts);
    }
  };
  check_run([](int number) { return number == 101; });
  check_run([](int number) { return number > 98; });
  check_run([](int number) { return number % 10 == 0; });
}

TEST_CASE("a block of calls that always fail does not delay the calls behind it") {
  for (const bool reports_overload : {false, true}) {
    for (const int dead_count : {10, 20, 200, 1000}) {
      CAPTURE(reports_overload);
      CAPTURE(dead_count);
      const simulation::Server server{
          .work = [](double) { return 10; },
          .noise = 0.2,
          .is_dead = [=](int number) { return number > 100 && number <= 100 + dead_count; },
          .dead_calls_report_overload = reports_overload};
      const auto run = simulation::get_mean_run({.server = server, .call_count = 600 + dead_count},
                                                kAdaptive, 6);
      CHECK(run.seconds < 4);
      CHECK(run.lost_count == 0);
    }
  }
}

TEST_CASE("a distant server's quota is not mistaken for calls that always fail") {
  for (const double latency : {40, 150}) {
    for (const double burst : {1, 20}) {
      CAPTURE(latency);
      CAPTURE(burst);
      simulation::Server server = simulation::make_bucket(5, burst, latency + 20);
      server.failure_latency = latency;
      CHECK(simulation::get_mean_run({.server = server, .call_count = 1000}, kAdaptive, 6)
                .lost_count == 0);
    }
  }
}

TEST_CASE("a run of any length ends in bounded time if each attempt times out or pauses the key") {
  for (const int success_count : {0, 100}) {
    CAPTURE(success_count);
    const auto get_seconds = [&](simulation::Server server) {
      server.down_after = success_count;
      return simulation::get_mean_run({.server = server, .call_count = 20'000}, kAdaptive, 2)
          .seconds;
    };
    CHECK(get_seconds({.reports_overload = false, .failure_latency = 1000}) < 45);
    CHECK(get_seconds({.reports_overload = false, .failure_latency = 30'000}) < 360);
    CHECK(get_seconds({.retry_after = 5000}) < (success_count == 0 ? 60 : 150));
  }
}

TEST_CASE("a block of calls that time out does not open the circuit breaker for the others") {
  const simulation::Server server{
      .reports_overload = false, .failure_latency = 1000, .is_dead = [](int number) {
        return number > 100 && number <= 1100;
      }};
  CHECK(simulation::get_mean_run({server}, kAdaptive, 6).lost_count == 0);
}

TEST_CASE("the circuit breaker opens only when a task gives up, and closes again") {
  io_detail::AdaptiveControl control(64, 2min);
  io_detail::Time time{};
  const auto fail_attempt = [&](bool is_last) {
    const auto tag = control.on_start(time, 1);
    const auto start_time = std::exchange(time, time + 1s);
    control.on_failure(time, tag,
                       {.start_time = start_time,
                        .setback = {},
                        .is_retry = true,
                        .is_last = is_last,
                        .first_failure_success_count = 0});
  };
  for (int i = 0; i < 60; ++i) fail_attempt(false);
  CHECK_FALSE(control.is_circuit_open(time));
  for (int i = 0; i < 2; ++i) fail_attempt(true);  // One of them may be a canary.
  CHECK(control.is_circuit_open(time + 30s));
  CHECK_FALSE(control.is_circuit_open(time + 2min));
}

TEST_CASE("no call is lost to errors that last for up to 4 s") {
  const simulation::Server window{.work = [](double) { return 10; },
                                  .noise = 0.1,
                                  .burst = 150,
                                  .window = 3000,
                                  .reports_overload = false};
  const simulation::Server outage{
      .workers = 16, .noise = 0.2, .reports_overload = false, .outage = 4000};
  CHECK(simulation::get_mean_run({.server = window, .call_count = 600}, kAdaptive, 6).lost_count ==
        0);
  CHECK(simulation::get_mean_run({outage}, kAdaptive, 6).lost_count == 0);
}

TEST_CASE("the adaptive limit stays under its ceiling, and does not rise while it is not reached") {
  const auto get_highest_limit = [](int ceiling, int demand) {
    io_detail::AdaptiveLimit adaptive(ceiling);
    io_detail::Time time{};
    int highest_limit = 0;
    for (int round = 0; round < 200; ++round) {
      std::vector<io_detail::AttemptTag> tags;
      for (int call = 1; call <= std::min(demand, adaptive.get_limit()); ++call) {
        tags.push_back(adaptive.on_start(time, call));
      }
      time += 100ms;
      for (const auto tag : tags) adaptive.on_end(time, tag, 100ms);
      highest_limit = std::max(highest_limit, adaptive.get_limit());
    }
    return highest_limit;
  };
  CHECK(get_highest_limit(50, 1000) == 50);
  CHECK(get_highest_limit(1000, 3) == 8);
}

TEST_CASE("an overloaded key does not lower the adaptive limit of another") {
  Gate gate;
  Throttle throttle({.retry = {.attempts = 1}});
  for (int i = 0; i < 5; ++i) {
    const Call refused = [] { throw Retry("busy", {.overloaded = true}); };
    CHECK_THROWS(throttle.submit(refused, {.key = "weak"}).get());
  }
  for (int i = 0; i < 20; ++i) throttle.submit(gate.task(), {.key = "strong"});
  CHECK(gate.has_seen(8));
  CHECK(throttle.statistics().limit == 8);
  gate.let_through();
}

TEST_CASE("tasks that lend their slot raise the adaptive limit of their key") {
  Throttle throttle;
  const Coroutine child = []() -> Task<> { co_return; };
  const Coroutine parent = [&]() -> Task<> {
    co_await sleep_for(1h);
    co_await throttle.submit(child, {.key = "child"});
  };
  for (int i = 0; i < 500; ++i) throttle.submit(parent, {.key = "parent"});
  int peak_in_flight = 0;
  for (int round = 0; round < 60; ++round) {
    skip(10min);
    peak_in_flight = std::max(peak_in_flight, throttle.statistics().in_flight);
  }
  CHECK(peak_in_flight > 16);
  throttle.cancel();
}
