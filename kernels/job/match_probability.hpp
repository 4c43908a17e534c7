#pragma once

#include <optional>

#include "job/condition.hpp"

namespace minsalt::detail {

/// The exact share of all digests that match `pattern`, are at most `at_most`, and have at least
/// `min_zero_bytes` zero bytes.
double compute_match_probability(const BitPattern& pattern, const std::optional<Digest>& at_most,
                                 unsigned min_zero_bytes);

}  // namespace minsalt::detail
