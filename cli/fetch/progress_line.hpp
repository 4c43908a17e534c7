// The status line and the closing line of fetch.
#pragma once

#include <cstdint>
#include <minsalt/throttle_options.hpp>
#include <string>

namespace minsalt::cli {

struct FetchProgress {
  std::uint64_t requested_count = 0;  ///< URLs that this run has finished with.
  std::uint64_t reused_count = 0;     ///< URLs that an earlier run saved.
  std::uint64_t failed_count = 0;
  std::uint64_t total_count = 0;
  bool is_total_known = false;  ///< Otherwise total_count is a lower bound.
  double seconds = 0;
};

/// The rows that have been written, by outcome.
struct RowCounts {
  std::uint64_t fetched = 0;
  std::uint64_t failed = 0;
  std::uint64_t reused = 0;
  std::uint64_t cancelled = 0;
  std::uint64_t not_tried = 0;
};

std::string format_progress_line(const FetchProgress& progress, const ThrottleStatistics& throttle);

std::string format_closing_line(const RowCounts& counts, double seconds, int limit);

}  // namespace minsalt::cli
