#include "job/match_probability.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace minsalt::detail {
namespace {

// How many bytes below `bound` have `byte & mask == value`.
unsigned count_matches_below(unsigned mask, unsigned value, unsigned bound) {
  unsigned count = 0;
  for (unsigned bit = 0x80; bit != 0; bit >>= 1) {
    if ((bound & bit) != 0 && (value & bit) == 0) count += 1U << std::popcount(~mask & (bit - 1));
    if (((bound ^ value) & mask & bit) != 0) break;
  }
  return count;
}

}  // namespace

// Dynamic programming over the bytes. A count of zero bytes saturates at `min_zero_bytes`.
double compute_match_probability(const BitPattern& pattern, const std::optional<Digest>& at_most,
                                 unsigned min_zero_bytes) {
  // The shares of all digests whose leading bytes match and are equal to the bound's, or, for each
  // count of zero bytes, less than the bound's.
  double equal = at_most ? 1 : 0;
  unsigned equal_zero_count = 0;
  std::array<double, Digest::kMaxSize + 1> less{1 - equal};
  const auto add_bytes = [&](unsigned zero_count, double share, unsigned match_count,
                             bool includes_zero) {
    const double zero_share = includes_zero ? share / 256 : 0;
    less[zero_count] += share * match_count / 256 - zero_share;
    less[std::min(zero_count + 1, min_zero_bytes)] += zero_share;
  };
  for (std::size_t i = 0; i < pattern.mask.size(); ++i) {
    const unsigned mask = pattern.mask[i];
    const unsigned value = pattern.value[i];
    for (unsigned zero_count = min_zero_bytes + 1; zero_count-- > 0;) {
      const double share = less[zero_count];
      less[zero_count] = 0;
      add_bytes(zero_count, share, 256U >> std::popcount(mask), value == 0);
    }
    if (!at_most) continue;
    const unsigned bound = (*at_most)[i];
    add_bytes(equal_zero_count, equal, count_matches_below(mask, value, bound),
              value == 0 && bound != 0);
    equal = (bound & mask) == value ? equal / 256 : 0;
    if (bound == 0) equal_zero_count = std::min(equal_zero_count + 1, min_zero_bytes);
  }
  return less[min_zero_bytes] + (equal_zero_count == min_zero_bytes ? equal : 0);
}

}  // namespace minsalt::detail
