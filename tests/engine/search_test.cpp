#include <doctest/doctest.h>

#include <stdexcept>

#include "engine/independent_oracle.hpp"
#include "engine/many_threads.hpp"
#include "kernels/oracle.hpp"
#include "kernels/random_job.hpp"
#include "minsalt/backends.hpp"
#include "minsalt/result_json.hpp"
#include "minsalt/search.hpp"

namespace minsalt::test {
namespace {

const Job kDenseJob{
    .message = "dense{salt}", .hash = Hash::md5, .zero_bits = 5, .to = 40'000, .count = 1000};

TEST_CASE("the answer is the same at any thread count, grain, strategy and back end") {
  const ManyThreads many;
  const auto names = backends();
  for (std::uint64_t seed = 0; seed < rounds(400); ++seed) {
    CAPTURE(seed);
    RandomGenerator random(seed + 1'000'000);
    const ValidJob job(random_job(random, 4000));
    RunOptions options{.threads = static_cast<unsigned>(random.below(9)),
                       .grain = random.one_in(2) ? 0 : 20 + random.below(2000),
                       .strategy = static_cast<Strategy>(random.one_in(2) ? 0 : random.below(3))};
    if (options.strategy == Strategy::batched) options.backend = names[random.below(names.size())];
    const std::vector<Hit> expected = oracle(job);
    const SearchResult result = search(job, options);
    REQUIRE(result.hits == expected);
    const bool complete = expected.size() == job.count();
    REQUIRE(result.status == (complete ? Status::found : Status::exhausted));
    REQUIRE(result.next.value_or(0) ==
            (complete && !job.best() ? expected.back().salt : job.range().to) + 1);
  }
}

TEST_CASE("the answer is that of an oracle that shares no code with the product") {
  for (std::uint64_t seed = 0; seed < rounds(300); ++seed) {
    CAPTURE(seed);
    RandomGenerator random(seed + 2'000'000);
    Job job = random_job(random, 1500);
    if (random.one_in(2)) {
      job.mask = job.below = "";
      const std::string digit(1, "0123456789abcdef"[random.below(16)]);
      if (random.one_in(2)) job.suffix = digit;
      if (random.one_in(2)) {
        job.prefix = digit;
      } else {
        job.zero_bits = random.below(7);
      }
    }
    std::vector<std::pair<std::uint64_t, std::string>> hits;
    for (const Hit& hit : search(job).hits) hits.emplace_back(hit.salt, hit.digest.hex());
    REQUIRE(hits == independent::find_hits(job));
  }
}

TEST_CASE("hits stream in order, and need not be kept") {
  std::vector<Hit> streamed;
  const SearchResult result =
      search(kDenseJob, {.grain = 300,
                         .on_hits = [&](auto hits) { streamed.append_range(hits); },
                         .keep_hits = false});
  CHECK(streamed == oracle(ValidJob(kDenseJob)));
  CHECK(result.hits.empty());
  CHECK(result.status == Status::found);
}

TEST_CASE("a search that is stopped again and again gives the same hits when it goes on") {
  Job job = kDenseJob;
  std::vector<Hit> hits;
  int stops = 0;
  for (Status status = Status::stopped; status == Status::stopped; ++stops) {
    std::stop_source stop;
    const SearchResult result = search(
        job,
        {.threads = 1, .stop = stop.get_token(), .on_hits = [&](auto) { stop.request_stop(); }});
    hits.append_range(result.hits);
    job.from = *result.next;
    job.count -= result.hits.size();
    status = result.status;
  }
  CHECK(stops > 3);
  CHECK(hits == oracle(ValidJob(kDenseJob)));
}

TEST_CASE("a deadline that has passed stops a search at its start") {
  const SearchResult result = search({.message = "{salt}", .zero_bits = 0, .from = 7},
                                     {.deadline = std::chrono::steady_clock::now()});
  CHECK(result.status == Status::stopped);
  CHECK(result.next == 7);
}

TEST_CASE("a filter narrows the hits, and its exception counts only below the answer") {
  const std::vector<Hit> all = oracle(ValidJob(kDenseJob));
  Job job = kDenseJob;
  job.filter = [&](const Hit& hit) {
    if (hit.salt > all[500].salt) throw std::runtime_error("filter");
    return hit.salt >= all[499].salt;
  };
  for (const Strategy strategy : {Strategy::batched, Strategy::sequential, Strategy::per_item}) {
    job.count = 2;
    CHECK(search(job, {.strategy = strategy}).hits == std::vector{all[499], all[500]});
    job.count = 3;
    CHECK_THROWS_WITH(search(job, {.strategy = strategy}), "filter");
  }
}

TEST_CASE("an exception from a callback ends a search that would not end") {
  const auto fail = [](const Progress&) { throw std::runtime_error("progress"); };
  CHECK_THROWS_WITH(
      search({.message = "{salt}", .zero_bits = 200},
             {.on_progress = fail, .progress_interval = std::chrono::milliseconds(1)}),
      "progress");
}

TEST_CASE("a search with no condition or with a back end that it cannot use is refused") {
  CHECK_THROWS_WITH_AS(search({.message = "{salt}"}), doctest::Contains("missing condition"),
                       std::invalid_argument);
  CHECK_THROWS_AS(search(kDenseJob, {.backend = "abacus"}), std::invalid_argument);
  CHECK_THROWS_AS(search(kDenseJob, {.strategy = Strategy::sequential, .backend = "scalar"}),
                  std::invalid_argument);
}

TEST_CASE("a result's JSON has 64-bit numbers as strings, and keeps text as text") {
  const SearchResult result{
      Status::found, {{1, Digest("a")}, {kLastSalt, Digest("b")}}, std::nullopt, 9, 0.5, "scalar",
      {{"cpu", 9}}};
  CHECK(
      to_json(result, {{"id", "\"\n"}}) ==
      R"({"id":"\"\n","status":"found","hits":[{"salt":"1","digest":"61"},)"
      R"({"salt":"18446744073709551615","digest":"62"}],"next":null,"hashes":"9","seconds":0.5,"backend":"scalar",)"
      R"("devices":[{"id":"cpu","hashes":"9"}]})");
}

}  // namespace
}  // namespace minsalt::test
