#include "minsalt/detail/chunk_sizer.hpp"

#include <doctest/doctest.h>

namespace minsalt::test {
namespace {

using detail::Seconds;

constexpr detail::ChunkPolicy kChunkPolicy{Seconds(1e-3), Seconds(1)};

std::uint64_t get_settled_size(std::uint64_t unit, double rate, Seconds age) {
  detail::ChunkSizer sizer(unit);
  for (int i = 0; i < 40; ++i) {
    const std::uint64_t size = sizer.get_size();
    sizer.record_chunk(kChunkPolicy, size, Seconds(static_cast<double>(size) / rate), age);
  }
  return sizer.get_size();
}

TEST_CASE("a chunk takes a sixteenth of the search's age, within the policy's bounds") {
  CHECK(get_settled_size(1, 1e6, Seconds(0)) == doctest::Approx(1e3).epsilon(0.01));
  CHECK(get_settled_size(1, 1e6, Seconds(1.6)) == doctest::Approx(1e5).epsilon(0.01));
  CHECK(get_settled_size(1, 1e10, Seconds(1000)) == doctest::Approx(1e10).epsilon(0.01));
}

TEST_CASE("a chunk is a whole number of units, and at least one") {
  CHECK(get_settled_size(64, 1e6, Seconds(0)) == 960);
  CHECK(get_settled_size(64, 1, Seconds(0)) == 64);
}

TEST_CASE("a chunk grows in bounded steps, and shrinks at once") {
  detail::ChunkSizer sizer(1);
  sizer.record_chunk(kChunkPolicy, 1000, Seconds(0), Seconds(100));
  CHECK(sizer.get_size() == 4000);
  sizer.record_chunk(kChunkPolicy, 4000, Seconds(1000), Seconds(100));
  CHECK(sizer.get_size() == 4);
}

}  // namespace
}  // namespace minsalt::test
