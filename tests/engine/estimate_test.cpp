#include <doctest/doctest.h>

#include "minsalt/estimate.hpp"

namespace minsalt::test {
namespace {

TEST_CASE("the wait for one hit is geometric") {
  CHECK(salts_needed(1e-9, 1, 0.5) == doctest::Approx(0.693147e9));
  CHECK(salts_needed(1e-9, 1, 0.95) == doctest::Approx(2.995732e9));
  CHECK(salts_needed(1, 1, 0.95) == 1);
  CHECK(chance_of_hit(0.5, 2) == doctest::Approx(0.75));
  CHECK(chance_of_hit(0x1p-100, 0x1p64) * 0x1p36 == doctest::Approx(1));
}

TEST_CASE("the wait for ten hits has the quantiles of half a chi-squared with 20 degrees") {
  CHECK(salts_needed(1e-6, 10, 0.5) == doctest::Approx(19.337e6 / 2).epsilon(0.002));
  CHECK(salts_needed(1e-6, 10, 0.95) == doctest::Approx(31.410e6 / 2).epsilon(0.002));
}

}  // namespace
}  // namespace minsalt::test
