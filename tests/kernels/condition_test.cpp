#include <doctest/doctest.h>

#include <stdexcept>

#include "kernels/random_job.hpp"

namespace minsalt::test {
namespace {

TEST_CASE("a condition accepts exactly its digests, and its probability is their share") {
  for (std::uint64_t seed = 0; seed < rounds(24); ++seed) {
    RandomGenerator random(seed);
    const auto mask = static_cast<unsigned>(random.below(0x10000) & random.word());
    const auto value = static_cast<unsigned>(random.word() & mask);
    const auto target = static_cast<unsigned>(value + random.below(0x10000 - value));
    const auto bytes = [](unsigned n) {
      return std::string{static_cast<char>(n >> 8), static_cast<char>(n)};
    };
    const ValidJob job({.message = "{salt}",
                        .mask = to_hex(bytes(mask)) + "=" + to_hex(bytes(value)),
                        .below = to_hex(bytes(target)),
                        .digest_bytes = 2});
    unsigned accepted = 0;
    unsigned wrong = 0;
    for (unsigned n = 0; n < 0x10000; ++n) {
      const bool expected = (n & mask) == value && n <= target;
      accepted += expected ? 1 : 0;
      wrong += job.accepts({0, Digest(bytes(n))}) == expected ? 0 : 1;
    }
    CHECK(wrong == 0);
    CHECK(job.probability() * 0x10000 == accepted);
  }
}

TEST_CASE("prefixes, suffixes and zero bits may end inside a byte") {
  const ValidJob job(
      {.message = "{salt}", .prefix = "0x1", .suffix = "AbC", .zero_bits = 3, .digest_bytes = 3});
  CHECK(job.accepts({0, Digest("\x1f\xfa\xbc")}));
  CHECK_FALSE(job.accepts({0, Digest("\x0f\xfa\xbc")}));
  CHECK_FALSE(job.accepts({0, Digest("\x1f\xfb\xbc")}));
}

TEST_CASE("conditions that nothing can meet are refused") {
  const auto refused = [](const char* cause, Job job) {
    job.message = "{salt}";
    job.digest_bytes = 2;
    CHECK_THROWS_WITH_AS(ValidJob{job}, doctest::Contains(cause), std::invalid_argument);
  };
  refused("--prefix and --zero-bits contradict", {.prefix = "1", .zero_bits = 4});
  refused("--prefix and --suffix contradict", {.prefix = "abc", .suffix = "de"});
  refused("--suffix and --below contradict", {.suffix = "10", .below = "000f"});
  refused("outside MASK", {.mask = "00ff=0100"});
  refused("MASK=VALUE", {.mask = "00ff"});
  refused("expected the digest's 4", {.below = "00"});
  refused("expected 1 to 4", {.prefix = "00000"});
  refused("expected 1 to 4", {.prefix = "0x"});
  refused("digest's 16 bits", {.zero_bits = 17});
}

}  // namespace
}  // namespace minsalt::test
