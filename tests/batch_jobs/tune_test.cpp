#include "minsalt/tune.hpp"

#include <doctest/doctest.h>

#include <atomic>
#include <stdexcept>

#include "tuning/trials.hpp"

namespace minsalt::test {
namespace {

// Rounds in which the automatic grain has a speed of 100, and grain 64 has these.
Tuning tuning_with(const std::vector<double>& speeds) {
  std::vector<std::vector<GrainSample>> rounds;
  rounds.reserve(speeds.size());
  for (const double speed : speeds) {
    rounds.push_back({{0, 100, 0, 100}, {4, 10, 0, 10}, {64, speed, 0, speed}});
  }
  return detail::conclude(rounds);
}

TEST_CASE("a fixed grain is recommended only where it clearly wins") {
  const Tuning clear = tuning_with({110, 108, 500, 90, 109});
  CHECK(clear.samples.at(2).useful == 109);
  CHECK(clear.best_fixed == 64);
  CHECK(clear.automatic_share == doctest::Approx(100.0 / 109));
  CHECK(clear.recommended == 64);
  CHECK(to_text(clear).ends_with("Recommended grain: 64\n"));

  CHECK(tuning_with({102, 102, 102, 102, 102}).recommended == 0);
  CHECK(tuning_with({110, 90, 110, 90, 110}).recommended == 0);
  CHECK(tuning_with({150}).recommended == 0);
}

TEST_CASE("a predicate is tuned with the given grains, past its own matches") {
  std::atomic<std::uint64_t> highest = 0;
  const auto predicate = [&](std::uint64_t n) {
    highest.store(std::max(n, highest.load()));
    return n % 3 == 0;
  };
  const Tuning tuning = tune(
      {0, 999}, scan_with(predicate),
      {.threads = 1, .grains = {64, 8}, .trial = std::chrono::milliseconds(40), .duration = {}});
  REQUIRE(tuning.samples.size() == 3);
  CHECK(tuning.samples[1].grain == 8);
  CHECK(tuning.samples[2].grain == 64);
  CHECK(tuning.rounds == 1);
  CHECK(highest == 999);
  for (const GrainSample& sample : tuning.samples) {
    CHECK(sample.throughput > 0);
    // One thread never passes the answer.
    CHECK(sample.wasted == 0);
  }
}

TEST_CASE("tuning can be stopped, and refuses what a search refuses") {
  std::stop_source stop;
  stop.request_stop();
  const Job job{.message = "{salt}", .zero_bits = 64};
  CHECK(tune(job, {.stop = stop.get_token()}).samples.empty());
  CHECK_THROWS_AS(tune(job, {.backend = "none"}), std::invalid_argument);
  CHECK_THROWS_AS(tune(job, {.grains = {0}}), std::invalid_argument);
  CHECK_THROWS_AS(tune(job, {.trial = {}}), std::invalid_argument);
}

TEST_CASE("a stop request does not wait for the end of a long trial") {
  std::stop_source stop;
  const auto predicate = [&](std::uint64_t) {
    stop.request_stop();
    return false;
  };
  const TuneOptions options{.stop = stop.get_token(), .trial = std::chrono::hours(1)};
  CHECK(tune({}, scan_with(predicate), options).samples.empty());
}

}  // namespace
}  // namespace minsalt::test
