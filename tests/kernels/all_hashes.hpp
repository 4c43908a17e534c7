#pragma once

#include <stdexcept>
#include <vector>

#include "minsalt/job.hpp"

namespace minsalt::test {

/// Every value of Hash, so that a new hash is tested and benchmarked with no edit here.
inline const std::vector<Hash> kHashes = [] {
  std::vector<Hash> hashes;
  try {
    for (int value = 0; !name(static_cast<Hash>(value)).empty(); ++value)
      hashes.push_back(static_cast<Hash>(value));
  } catch (const std::invalid_argument&) {
    return hashes;
  }
  throw std::logic_error("a hash has an empty name");
}();

}  // namespace minsalt::test
