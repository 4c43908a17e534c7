// CREATE2 under each kind of condition, for the CPU's benchmarks and the GPU's.
#pragma once

#include <array>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "search/jobs.hpp"

namespace minsalt::bench {

/// Each `#` of `shapes`, taken in turn, becomes a seeded random digit.
inline std::vector<std::string> generate_patterns(std::size_t count,
                                                  const std::vector<std::string>& shapes) {
  std::mt19937_64 random(count);
  std::vector<std::string> patterns;
  for (std::size_t i = 0; i < count; ++i) {
    for (char& symbol : patterns.emplace_back(shapes[i % shapes.size()])) {
      if (symbol == '#') symbol = "0123456789abcdef"[random() % 16];
    }
  }
  return patterns;
}

/// A condition that is not met soon.
struct ConditionCase {
  std::string_view name;
  void (*set_condition)(Job&);

  /// `job` with this condition in place of its own.
  Job apply(Job job = typical_job(Hash::keccak256)) const {
    job.zero_bits.reset();
    job.suffix.clear();
    set_condition(job);
    return job;
  }
};

// clang-format off
inline constexpr auto kConditionCases = std::to_array<ConditionCase>({
    {"zero_bytes", [](Job& job) { job.zero_bytes = 8; }},
    {"most_zero_bytes", [](Job& job) { job.best = true; job.score = Score::zero_bytes; }},
    {"wildcards", [](Job& job) { job.patterns = {"deXXadXXbe*eXXf00"}; }},
    {"contains", [](Job& job) { job.patterns = {"*c0ffee15600d*"}; }},
    {"prefixes_1000", [](Job& job) { job.patterns = generate_patterns(1000, {"############"}); }},
    {"prefixes_100000", [](Job& job) { job.patterns = generate_patterns(100'000, {"############"}); }},
    {"mixed_1000", [](Job& job) {
       job.patterns = generate_patterns(1000, {"##########", "##############", "*###########", "######*######", "####??####*###"}); }},
    {"contains_1000", [](Job& job) { job.patterns = generate_patterns(1000, {"*############*"}); }},
});
// clang-format on

}  // namespace minsalt::bench
