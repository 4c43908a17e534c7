#pragma once

#include "minsalt/job.hpp"

namespace minsalt::test {

/// 20,000 MD5 salts of one length, with about 80 hits. Tests that vary only its conditions or range
/// share one kernel, which saves a slow compilation for each.
inline Job make_small_job() {
  return {.message = "device test {salt}",
          .hash = Hash::md5,
          .zero_bits = 8,
          .from = 1'000'000,
          .to = 1'019'999,
          .count = kMaxCount};
}

}  // namespace minsalt::test
