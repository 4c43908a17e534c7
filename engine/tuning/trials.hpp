#pragma once

#include <chrono>
#include <cstdint>
#include <utility>
#include <vector>

#include "minsalt/detail/workload.hpp"
#include "minsalt/tune.hpp"

namespace minsalt::detail {

/// What is being tuned: a workload over the range of the trials, whose own matches are ignored.
using Subject = Workload<ScoredValue>;

template <class Match>
Subject make_subject(const Workload<Match>& workload, Range range) {
  return {.goal = {range},
          .make_scan_function = [&workload](WarningSink warn) -> ScanFunction<ScoredValue> {
            return
                [scan = workload.make_scan_function(std::move(warn))](
                    const RangeRequest<ScoredValue>& request, std::vector<ScoredValue>&) mutable {
                  std::vector<Match> ignored;
                  return scan({request.range, kLastSalt}, ignored);
                };
          },
          .min_chunk_size = workload.min_chunk_size,
          .starts_on_caller = workload.starts_on_caller};
}

/// Two real searches with `grain`: one that is stopped, and one of about `length` to an answer.
/// `halt` ends both, and the sample then means nothing.
GrainSample run_trial(const Subject& subject, unsigned threads, std::uint64_t grain,
                      std::chrono::duration<double> length, const std::stop_token& halt);

/// Sums up `rounds`, each of which has one sample of each grain, the automatic one first.
Tuning conclude(const std::vector<std::vector<GrainSample>>& rounds);

}  // namespace minsalt::detail
