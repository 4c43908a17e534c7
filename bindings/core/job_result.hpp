#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "request.hpp"

namespace minsalt::bindings {

/// A search's result with all that is needed to present it.
struct JobResult {
  ValidJob job;
  FormatOutput output{};
  SearchResult search{};
  std::vector<std::string> warnings{};

  JsonFields get_fields(const Hit& hit) const { return get_hit_fields(output, job, hit); }
};

/// How a job ended. Both are set if a RunError ended it.
struct Outcome {
  std::shared_ptr<const JobResult> result{};
  std::exception_ptr error{};
};

/// The final counters of a search. The spans are empty.
inline Progress to_progress(const SearchResult& result) {
  return {result.next, result.hashes, result.seconds, result.hits.size()};
}

/// Hashes one salt with Crypto++ alone. The result has that one hit in either case, and its status
/// is `found` if the salt is in the range and meets the conditions, or else `exhausted`.
JobResult verify_salt(const Request& request, std::uint64_t salt);

}  // namespace minsalt::bindings
