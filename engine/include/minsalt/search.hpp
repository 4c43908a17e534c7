#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "minsalt/job.hpp"
#include "minsalt/run.hpp"
#include "minsalt/valid_job.hpp"

namespace [[gnu::visibility("default")]] minsalt {

struct SearchResult {
  Status status = Status::exhausted;
  /// The hits below `next`, ascending, whatever the status; or the lowest digest below `next`.
  std::vector<Hit> hits;
  /// Every salt in the range below this has been checked, so a search from here goes on where this
  /// one ended. Empty past 2^64-1.
  std::optional<std::uint64_t> next;
  /// Salts really hashed, those above the answer too.
  std::uint64_t hashes = 0;
  double seconds = 0;
  /// The CPU's back end, "cryptopp" for a baseline strategy; or "cuda" or "opencl" if such a device
  /// hashed more than the CPU.
  std::string backend;
  /// Each device's share of `hashes`: the CPU, unless it was left out, and the others that hashed.
  std::vector<DeviceUsage> devices;
};

/// Finds the least salt that meets the job's conditions, or the `count` least, or the `best`.
///
/// Throws std::invalid_argument for a bad job or option. An exception from the job's filter
/// reaches the caller if a plain loop over the salts would have met it. Any number of threads may
/// search at once, from inside oneTBB tasks too.
SearchResult search(const Job& job, const RunOptions& options = {});
SearchResult search(const ValidJob& job, const RunOptions& options = {});

}  // namespace minsalt
