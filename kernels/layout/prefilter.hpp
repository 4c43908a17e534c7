// A kernel does not decide the condition. It computes a few of the digest's words, a prefilter
// drops the salts that those words rule out, and Crypto++ decides the rest.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "job/parsed_job.hpp"

namespace minsalt::detail {

/// `word & mask == value` for each slot of a kernel's output.
struct Prefilter {
  std::array<std::uint64_t, 8> masks{};
  std::array<std::uint64_t, 8> values{};
};

/// A check by Crypto++ costs as much as about 100 salts in a CPU kernel, so at one false candidate
/// in 2^14 the checks take under 1% of the time.
inline constexpr int kCpuPrefilterBits = 14;

/// The digest words worth computing: the fewest and cheapest that hold `min_bits` bits of the
/// condition, or all of its bits if it has fewer.
std::vector<unsigned> choose_prefilter_words(const ParsedJob& parsed,
                                             int min_bits = kCpuPrefilterBits);

/// The bits of `words` that a hit must have. `bound` is the digest whose score it must beat.
Prefilter make_prefilter(const ParsedJob& parsed, const std::optional<Digest>& bound,
                         std::span<const unsigned> words);

}  // namespace minsalt::detail
