// What a format makes of its input: a hit, a layout, or a refusal.
#pragma once

#include <doctest/doctest.h>

#include <stdexcept>
#include <string>

#include "minsalt/search.hpp"

namespace minsalt::test {

inline Hit least_hit(const Job& job) {
  const SearchResult result = search(job);
  REQUIRE(result.status == Status::found);
  return result.hits.front();
}

/// How much of its last 64-byte block the message fills. 55 is the most that needs no further one.
inline std::size_t last_block_bytes(const Job& job) {
  const ValidJob valid(job);
  REQUIRE(valid.message(0).size() == valid.message(kLastSalt).size());
  return valid.message(0).size() % 64;
}

/// The message of the std::invalid_argument that building a Format throws.
template <class Format, class... Input>
doctest::String refusal(const Input&... input) {
  try {
    const Format format(input...);
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace minsalt::test

using doctest::Contains;
using namespace minsalt;
using namespace minsalt::test;
