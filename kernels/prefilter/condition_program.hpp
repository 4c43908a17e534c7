// A ConditionPlan traced into the compiler's representation, so that every back end runs it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/program.hpp"
#include "gpu/split_words.hpp"
#include "prefilter/bloom_filter.hpp"
#include "prefilter/condition_plan.hpp"

namespace minsalt::detail {

/// The digest passed a pattern test.
inline constexpr std::uint32_t kPatternFlag = 1;
/// The digest has enough zero bytes.
inline constexpr std::uint32_t kZeroBytesFlag = 0x80;

/// The vector inputs of `program` are the plan's digest words, and its outer input 0 is
/// get_zero_byte_bias(). Output 0 holds the flags. The other outputs are 64-bit keys, in a 32-bit
/// program as low and high halves. The back end sets kPatternFlag if `bloom` may contain any key.
/// A salt is a candidate only if it has all of `required_flags`.
struct ConditionProgram {
  Program program;
  std::uint32_t required_flags = 0;
  BloomFilter bloom;
  std::vector<std::uint32_t> bloom_words;

  std::size_t get_key_count() const { return (program.outputs.size() - 1) * program.bits / 64; }
};

/// `plan` must need a program. Its inputs are words of `word_bits` bits, in `format`.
ConditionProgram trace_condition(const ParsedJob& parsed, const ConditionPlan& plan,
                                 unsigned word_bits, WordFormat format);

/// The fewest zero bytes of a hit that beats `bound`.
unsigned get_zero_byte_threshold(const ParsedJob& parsed, const std::optional<Digest>& bound);

/// Added to a count of zero bytes, it carries into kZeroBytesFlag at `threshold`.
constexpr std::uint32_t get_zero_byte_bias(unsigned threshold) {
  return kZeroBytesFlag - threshold;
}

}  // namespace minsalt::detail
