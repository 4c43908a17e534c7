// The order of digests in a search for the best. Any thread may call these functions.
#pragma once

#include <algorithm>

#include "minsalt/digest.hpp"
#include "minsalt/job.hpp"

namespace [[gnu::visibility("default")]] minsalt {

inline unsigned count_zero_bytes(const Digest& digest) {
  return static_cast<unsigned>(std::ranges::count(digest.bytes(), '\0'));
}

/// Whether `digest` has a strictly better `score` than `other`.
inline bool is_better(Score score, const Digest& digest, const Digest& other) {
  return score == Score::lowest ? digest < other
                                : count_zero_bytes(digest) > count_zero_bytes(other);
}

}  // namespace minsalt
