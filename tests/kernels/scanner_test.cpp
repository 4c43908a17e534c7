#include "minsalt/detail/scanner.hpp"

#include <doctest/doctest.h>

#include "hashes/hash_shape.hpp"
#include "job/stages.hpp"
#include "kernels/oracle.hpp"
#include "kernels/random_job.hpp"
#include "minsalt/backends.hpp"

namespace minsalt::test {
namespace {

void check_every_backend(const Job& job) {
  const ValidJob valid(job);
  const std::vector<Hit> expected = oracle(valid);
  for (const std::string_view backend : backends()) {
    INFO("back end ", std::string(backend));
    std::vector<Hit> hits;
    detail::Scanner scanner(valid, backend);
    detail::ThreadScanner(scanner).scan({valid.range(), job.best ? kLastSalt : job.count}, hits);
    REQUIRE(hits.size() == expected.size());
    REQUIRE(hits == expected);
  }
}

TEST_CASE("every back end finds the reference's hits in random jobs") {
  for (std::uint64_t seed = 0; seed < rounds(300); ++seed) {
    CAPTURE(seed);
    RandomGenerator random(seed);
    check_every_backend(random_job(random, seed % 16 == 15 ? 60'000 : 3000));
  }
}

TEST_CASE("every back end finds the reference's hits in random pipelines") {
  for (std::uint64_t seed = 0; seed < rounds(100); ++seed) {
    CAPTURE(seed);
    RandomGenerator random(seed);
    check_every_backend(random_job(random, 1500, 1 + seed % 2));
  }
}

TEST_CASE("every back end passes each hash's digest to each hash, across a block boundary") {
  for (const detail::HashShape& first : detail::get_hash_shapes()) {
    for (const detail::HashShape& second : detail::get_hash_shapes()) {
      INFO(first.name, " then ", second.name);
      const std::string before(2 * (second.message_bytes() - 5), 'a');
      check_every_backend({.message = "{salt}",
                           .hash = first.hash,
                           .stages = {{second.hash, before + "{digest}"}},
                           .zero_bits = 2,
                           .from = 1000,
                           .to = 1150,
                           .count = kMaxCount});
    }
  }
}

TEST_CASE("every back end runs a pipeline at the limits of stage count and size") {
  Job job{.message = "{salt}", .zero_bits = 1, .from = 100, .to = 140, .count = kMaxCount};
  const std::string message = "00{digest:16}" + std::string(2 * (kMaxStageBytes - 17), 'f');
  for (std::size_t i = 0; i < kMaxStageCount; ++i)
    job.stages.push_back({kHashes[i % kHashes.size()], message});
  check_every_backend(job);
}

TEST_CASE("every back end is right with the salt at each offset of a block") {
  const std::size_t stride = std::max<std::size_t>(1, 12 / rounds(12) * 3 - 2);
  for (const Hash hash : kHashes) {
    const detail::HashShape& shape = detail::shape_of(detail::get_first_hash(hash));
    const std::size_t block_size = shape.message_bytes();
    for (std::size_t offset = block_size - 14 - 2 * shape.word_bytes; offset < block_size + 2;
         offset += stride) {
      CAPTURE(name(hash));
      CAPTURE(offset);
      check_every_backend({.message = std::string(offset, 'x') + "{salt}",
                           .hash = hash,
                           .zero_bits = 2,
                           .from = 9'999'900,
                           .to = 10'000'100,
                           .count = kMaxCount});
    }
  }
}

TEST_CASE("a condition on more bits than the prefilter tests still decides") {
  for (const Hash hash : kHashes) {
    Job job{.message = "whole{salt}", .hash = hash, .to = 700};
    job.prefix = ValidJob(job).hash(613).digest.hex();
    REQUIRE(oracle(ValidJob(job)).size() == 1);
    check_every_backend(job);
    job.prefix.back() = job.prefix.back() == '0' ? '1' : '0';
    check_every_backend(job);
  }
}

TEST_CASE("ranges in any order and of any size find the same hits as one scan") {
  const ValidJob job({.message = "parts{salt}",
                      .hash = Hash::md5,
                      .zero_bits = 4,
                      .to = 12'000,
                      .count = kMaxCount});
  for (const std::string_view backend : backends()) {
    detail::Scanner kernels(job, backend);
    detail::ThreadScanner scanner(kernels);
    RandomGenerator random(1);
    std::vector<Hit> all;
    for (std::uint64_t end = 12'001; end > 0;) {
      const std::uint64_t size = std::min(end, 1 + random.below(900));
      std::vector<Hit> hits;
      CHECK(scanner.scan({{end - size, end - 1}, kLastSalt}, hits) == size);
      all.insert_range(all.begin(), hits);
      end -= size;
    }
    CHECK(all == oracle(job));
  }
}

}  // namespace
}  // namespace minsalt::test
