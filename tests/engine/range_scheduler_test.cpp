// A deterministic simulation: no thread and no clock, so a failing seed fails every time.
#include "minsalt/detail/range_scheduler.hpp"

#include <doctest/doctest.h>
#include <malloc.h>

#include <cmath>
#include <map>
#include <stdexcept>

#include "kernels/random_job.hpp"
#include "minsalt/detail/match_accumulator.hpp"
#include "minsalt/detail/workload.hpp"

namespace minsalt::test {
namespace {

using Request = detail::RangeRequest<ScoredValue>;
using Accumulator = detail::MatchAccumulator<ScoredValue>;
using Values = std::vector<std::uint64_t>;

Values get_values(const std::vector<ScoredValue>& matches) {
  return detail::MatchTraits<ScoredValue>::to_items(matches);
}

struct ScanOutcome {
  std::vector<ScoredValue> matches;
  std::optional<std::uint64_t> throw_position;
};

// A random search, with each position's score (none if it is no match) and the ones that throw.
struct Scenario {
  explicit Scenario(RandomGenerator& random) {
    const std::uint64_t size = 1 + random.below(random.one_in(4) ? 20 : 20'000);
    const std::uint64_t from = random.one_in(3) ? kLastSalt - (size - 1) : random.below(1000);
    goal = {{from, from + (size - 1)}, 1 + random.below(random.one_in(2) ? 3 : 3000)};
    goal.is_minimizing = random.one_in(3);
    const std::uint64_t match_rarity = std::uint64_t{1} << random.below(14);
    const std::uint64_t score_count = std::uint64_t{1} << random.below(20);
    const bool scores_fall = random.one_in(4);
    const bool has_throws = random.one_in(4);
    for (std::uint64_t i = 0; i < size; ++i) {
      const std::uint64_t score = scores_fall ? size - i : random.below(score_count);
      scores.push_back(random.one_in(match_rarity) ? std::optional(score) : std::nullopt);
      throws.push_back(has_throws && random.one_in(size / 2 + 1));
    }
  }

  // A plain loop. On the whole goal it is the expected answer.
  ScanOutcome scan(Request request) const {
    ScanOutcome outcome;
    for (std::uint64_t n = request.range.from;; ++n) {
      if (throws[n - goal.range.from]) return {outcome.matches, n};
      const auto score = scores[n - goal.range.from];
      if (score && !goal.is_minimizing) outcome.matches.push_back({n, *score});
      if (score && goal.is_minimizing && (!request.bound || *score < request.bound->score)) {
        outcome.matches = {request.bound.emplace(n, *score)};
      }
      const bool is_full = !goal.is_minimizing && outcome.matches.size() == request.max_match_count;
      if (is_full || n == request.range.to) return outcome;
    }
  }

  Request goal;
  std::vector<std::optional<std::uint64_t>> scores;
  std::vector<bool> throws;
};

class Simulation {
 public:
  static constexpr std::size_t kMaxBufferedCount = 50;
  static constexpr std::uint64_t kMaxRangeSize = 100;

  Simulation(const Scenario& scenario, RandomGenerator& random)
      : scheduler(scenario.goal, kMaxBufferedCount), scenario_(scenario), random_(random) {
    for (std::uint64_t count = 1 + random.below(random.one_in(2) ? 4 : 400); count > 0; --count) {
      // Rates span a factor of 10,000, and a worker has up to three ranges in flight.
      const double rate = std::pow(10.0, static_cast<double>(random.below(401)) / 100);
      idle_workers_.insert(idle_workers_.end(), 1 + random.below(3), rates_.size());
      rates_.push_back(rate);
      accumulators_.emplace_back(scenario.goal.max_match_count, scenario.goal.is_minimizing);
    }
    slot_count_ = idle_workers_.size();
  }

  void run(std::uint64_t max_step_count) {
    for (std::uint64_t step = 0; step < max_step_count; ++step) {
      if (scheduler.get_status() != Status::stopped || scheduler.get_error()) break;
      assign_ranges();
      // A slow consumer. With nothing in flight it must unblock the workers, or this is a deadlock.
      if (in_flight_.empty() || random_.one_in(10)) deliver_matches();
      assign_ranges();
      REQUIRE_FALSE(in_flight_.empty());
      complete_next_range();
    }
    deliver_matches();
  }

  // Joins the workers' accumulators in a random tree.
  Values reduce() {
    while (accumulators_.size() > 1) {
      Accumulator last = std::move(accumulators_.back());
      accumulators_.pop_back();
      accumulators_[random_.below(accumulators_.size())].join(std::move(last));
    }
    return get_values(accumulators_[0].take_result(scheduler.get_watermark()));
  }

  detail::RangeScheduler<ScoredValue> scheduler;
  std::vector<ScoredValue> delivered;

 private:
  struct Assignment {
    std::size_t worker;
    Request request;
  };

  void assign_ranges() {
    while (!idle_workers_.empty()) {
      const std::size_t worker = idle_workers_.back();
      const auto range = scheduler.acquire_range(1 + random_.below(kMaxRangeSize));
      if (!range) return;
      idle_workers_.pop_back();
      const double stall_factor = random_.one_in(50) ? 1000 : 1;
      const auto size = static_cast<double>(range->to - range->from + 1);
      in_flight_.emplace(time_ + stall_factor * size / rates_[worker],
                         Assignment{worker, scheduler.make_request(*range).value()});
    }
  }

  void complete_next_range() {
    const auto node = in_flight_.extract(in_flight_.begin());
    time_ = node.key();
    auto [worker, request] = node.mapped();
    idle_workers_.push_back(worker);
    const Range range = request.range;
    if (random_.one_in(10)) {
      scheduler.requeue_range(range.from);
      return;
    }
    if (random_.one_in(10)) request.range = range.first(1 + random_.below(kMaxRangeSize));
    const auto [matches, throw_position] = scenario_.scan(request);
    if (!throw_position) {
      scheduler.complete_range(request.range, matches);
      if (request.range != range) scheduler.requeue_range(request.range.to + 1);
    } else {
      if (!matches.empty()) scheduler.complete_range({range.from, matches.back().value}, matches);
      scheduler.fail_range(
          matches.empty() ? range.from : matches.back().value + 1,
          std::make_exception_ptr(std::runtime_error(std::to_string(*throw_position))));
    }
    if (scheduler.get_best()) accumulators_[worker].discard_below(*scheduler.get_best());
    accumulators_[worker].add_matches(matches);
  }

  void deliver_matches() {
    const auto matches = scheduler.take_certain_matches();
    // Each range in flight may add its matches to a buffer that is at its bound.
    REQUIRE(matches.size() <= kMaxBufferedCount + (slot_count_ + 1) * kMaxRangeSize);
    delivered.append_range(matches);
    if (scheduler.get_best()) delivered = {*scheduler.get_best()};
  }

  const Scenario& scenario_;
  RandomGenerator& random_;
  std::vector<double> rates_;
  std::vector<Accumulator> accumulators_;
  std::vector<std::size_t> idle_workers_;
  std::size_t slot_count_ = 0;
  std::multimap<double, Assignment> in_flight_;
  double time_ = 0;
};

TEST_CASE("workers of any speed, with stalls and failures, give the sequential answer") {
  for (std::uint64_t seed = 0; seed < rounds(1500); ++seed) {
    CAPTURE(seed);
    RandomGenerator random(seed);
    const Scenario scenario(random);
    const Request& goal = scenario.goal;
    const ScanOutcome expected = scenario.scan(goal);
    Simulation simulation(scenario, random);
    simulation.run(kLastSalt);

    REQUIRE(get_values(simulation.delivered) == get_values(expected.matches));
    REQUIRE(simulation.reduce() == get_values(expected.matches));
    const std::exception_ptr error = simulation.scheduler.get_error();
    REQUIRE(static_cast<bool>(error) == expected.throw_position.has_value());
    if (error) {
      const std::string position = std::to_string(*expected.throw_position);
      REQUIRE_THROWS_WITH(std::rethrow_exception(error), position.c_str());
      continue;
    }
    const bool is_found =
        expected.matches.size() == (goal.is_minimizing ? 1 : goal.max_match_count);
    REQUIRE(simulation.scheduler.get_status() == (is_found ? Status::found : Status::exhausted));
    const bool ends_at_match = is_found && !goal.is_minimizing;
    REQUIRE(simulation.scheduler.get_watermark() ==
            detail::get_successor(ends_at_match ? expected.matches.back().value : goal.range.to));
  }
}

TEST_CASE("a search stopped at any moment has the sequential answer below its watermark") {
  for (std::uint64_t seed = 0; seed < rounds(1000); ++seed) {
    CAPTURE(seed);
    RandomGenerator random(seed + 1'000'000);
    const Scenario scenario(random);
    Simulation simulation(scenario, random);
    simulation.run(random.below(400));

    Request below = scenario.goal;
    below.range.to = simulation.scheduler.get_watermark().value_or(0) - 1;
    const bool has_begun = simulation.scheduler.get_watermark() != below.range.from;
    const Values expected = has_begun ? get_values(scenario.scan(below).matches) : Values{};
    REQUIRE(get_values(simulation.delivered) == expected);
    REQUIRE(simulation.reduce() == expected);
  }
}

TEST_CASE("a stalled worker holds the watermark, and costs no memory without matches") {
  detail::RangeScheduler<ScoredValue> scheduler({});
  const Range stalled = scheduler.acquire_range(10).value();
  const std::size_t initial_bytes = mallinfo2().uordblks;
  for (int i = 0; i < 100'000; ++i)
    scheduler.complete_range(scheduler.acquire_range(10).value(), {});
  CHECK(mallinfo2().uordblks < initial_bytes + 10'000);
  CHECK(scheduler.get_watermark() == 0);
  scheduler.complete_range(stalled, {});
  CHECK(scheduler.get_watermark() == 1'000'010);
}

TEST_CASE("matches above a stalled worker end new assignments at the bound, except below them") {
  detail::RangeScheduler<ScoredValue> scheduler({.max_match_count = kMaxCount}, 3);
  const Range stalled = scheduler.acquire_range(10).value();
  for (const std::uint64_t n : {10U, 11U, 12U}) {
    scheduler.complete_range(scheduler.acquire_range(1).value(), std::array{ScoredValue{n}});
  }
  CHECK_FALSE(scheduler.acquire_range(1).has_value());
  scheduler.requeue_range(stalled.from);
  CHECK(scheduler.acquire_range(4) == Range{0, 3});
  CHECK(scheduler.acquire_range(100) == Range{4, 9});
}

}  // namespace
}  // namespace minsalt::test
