// Which tests a prefilter adds to its comparison of masked words: a count of zero bytes, and tests
// for a job's patterns. It knows no word size and no device.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "job/parsed_job.hpp"
#include "job/pattern.hpp"

namespace minsalt::detail {

/// Patterns that fix the same digits. At each offset those digits form one key, and one lookup in
/// a Bloom filter tests all the patterns.
struct Probe {
  /// The key's digits, counted from the offset.
  std::vector<std::size_t> positions;
  std::size_t first_offset = 0;
  std::size_t offset_count = 1;
  /// A segment's digits for each pattern. None is kAnyDigit at `positions`.
  std::vector<std::string> members;
};

/// Every digest that matches a pattern contains all segments of an element of `compared_patterns`,
/// or a member of a probe. If both are empty, the patterns are left to the host.
struct ConditionPlan {
  /// The digest words that the kernel computes.
  std::vector<unsigned> words;
  bool counts_zero_bytes = false;
  std::vector<std::vector<Segment>> compared_patterns;
  std::vector<Probe> probes;
  /// Among the digests with the condition's required bits: the estimated share that passes the
  /// pattern tests, and the part of that share which the Bloom filter's errors may take.
  double pattern_pass_rate = 1;
  double bloom_error_rate = 0;

  bool tests_patterns() const { return !compared_patterns.empty() || !probes.empty(); }
  /// False if the masked words are the whole prefilter.
  bool needs_program() const { return counts_zero_bytes || tests_patterns(); }
};

/// Plans the cheapest tests that pass about one false candidate in 2^`min_bits`, or about as many
/// as there are hits if that is more. Their cost has a limit, so they may pass more.
ConditionPlan plan_condition(const ParsedJob& parsed, int min_bits);

/// A warning if `plan` leaves so many false candidates of the job's patterns to the host that a
/// long search is several times slower than its kernel.
std::optional<std::string> check_pattern_pass_rate(const ParsedJob& parsed,
                                                   const ConditionPlan& plan);

}  // namespace minsalt::detail
