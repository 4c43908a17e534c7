#include "job_result.hpp"

#include <utility>

namespace minsalt::bindings {

JobResult verify_salt(const Request& request, std::uint64_t salt) {
  PreparedJob prepared = prepare_job(*request.format, request.values);
  require_reproducible_job(prepared, "verification");
  const ValidJob job(prepared.job);
  const Hit hit = job.hash(salt);
  const bool passes = job.range().from <= salt && salt <= job.range().to && job.accepts(hit);
  return {job,
          std::move(prepared.output),
          {.status = passes ? Status::found : Status::exhausted,
           .hits = {hit},
           .hashes = 1,
           .backend = "cryptopp"},
          std::move(prepared.warnings)};
}

}  // namespace minsalt::bindings
