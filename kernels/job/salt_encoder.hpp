#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "minsalt/job.hpp"
#include "minsalt/range.hpp"

namespace minsalt::detail {

/// How a salt is written. Every encoding is positional: a binary one has the 256 bytes as digits.
struct SaltEncoder {
  std::string digits;
  std::size_t width = 1;
  bool lowest_first = false;
  std::uint64_t largest = kLastSalt;

  std::uint64_t radix() const { return digits.size(); }
  /// The digits that `salt` needs without padding: at least 1.
  std::size_t significant(std::uint64_t salt) const;
  /// All salts that are written with as many bytes as `salt`.
  Range same_length(std::uint64_t salt) const;
  std::string write(std::uint64_t salt) const;
};

SaltEncoder make_encoder(const Job& job);

}  // namespace minsalt::detail
