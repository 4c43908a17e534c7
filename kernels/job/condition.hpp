#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "minsalt/digest.hpp"
#include "minsalt/job.hpp"

namespace minsalt::detail {

class PatternSet;

/// Bit 0 is the digest's highest.
inline bool get_bit(const Digest& digest, std::size_t index) {
  return digest[index / 8] >> (7 - index % 8) & 1;
}

/// `digest & mask == value`.
struct BitPattern {
  Digest mask;
  Digest value;

  /// Also fixes the leading bits that every matching digest of at most `bound` must have.
  void narrow(const Digest& bound);
};

/// All of a job's conditions as one conjunction.
struct Condition {
  /// From prefix, suffix, zero_bits and mask.
  BitPattern pattern;
  std::optional<Digest> at_most;
  unsigned min_zero_bytes = 0;
  /// The glob of prefix and suffix if the case of a letter in them matters; otherwise empty.
  std::string cased_glob;
  /// Null if the job has no patterns.
  std::shared_ptr<const PatternSet> patterns;

  // make_condition() derives the rest.

  /// The bits that all accepted digests have in common: `pattern`, and what `patterns` share.
  BitPattern required_bits;
  /// No accepted digest has a better score than this one.
  Digest optimum;
  /// With `patterns`, the value of probability(), which takes time linear in their number.
  double pattern_probability = 0;

  bool holds(const Digest& digest) const;
  /// The share of all digests for which it holds. With patterns that overlap it is an estimate.
  double probability() const;
};

/// For digests of `size` bytes. Refuses conditions that no digest can meet together.
Condition make_condition(const Job& job, std::size_t size);

}  // namespace minsalt::detail
