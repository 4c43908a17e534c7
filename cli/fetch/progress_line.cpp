#include "fetch/progress_line.hpp"

#include <format>

#include "format_duration.hpp"

namespace minsalt::cli {

std::string format_progress_line(const FetchProgress& progress,
                                 const ThrottleStatistics& throttle) {
  const std::uint64_t done_count = progress.requested_count + progress.reused_count;
  const double rate = static_cast<double>(progress.requested_count) / progress.seconds;
  std::string line = std::format("{} of {}{} done, {} failed, {:.{}f}/s", done_count,
                                 progress.total_count, progress.is_total_known ? "" : "+",
                                 progress.failed_count, rate, rate < 10 ? 1 : 0);
  if (progress.is_total_known && rate > 0) {
    line +=
        std::format(", {} left",
                    format_duration(static_cast<double>(progress.total_count - done_count) / rate));
  }
  return line + std::format(", {} in flight, limit {}", throttle.in_flight, throttle.limit);
}

std::string format_closing_line(const RowCounts& counts, double seconds, int limit) {
  std::string line = std::format("{} fetched, {} failed", counts.fetched, counts.failed);
  for (const auto& [count, label] : {std::pair{counts.reused, "already saved"},
                                     {counts.cancelled, "cancelled"},
                                     {counts.not_tried, "not tried"}}) {
    if (count > 0) line += std::format(", {} {}", count, label);
  }
  return line + std::format(" in {:.2f} s; final limit {}", seconds, limit);
}

}  // namespace minsalt::cli
