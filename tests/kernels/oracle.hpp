#pragma once

#include <vector>

#include "minsalt/valid_job.hpp"

namespace minsalt::test {

/// The obvious search, against which every other is checked.
inline std::vector<Hit> oracle(const ValidJob& job) {
  std::vector<Hit> hits;
  for (std::uint64_t salt = job.range().from;; ++salt) {
    const Hit hit = job.hash(salt);
    if (job.accepts(hit)) {
      if (!job.best()) {
        hits.push_back(hit);
      } else if (hits.empty() || hit.digest < hits[0].digest) {
        hits = {hit};
      }
    }
    if (salt == job.range().to || (!job.best() && hits.size() == job.count())) return hits;
  }
}

}  // namespace minsalt::test
