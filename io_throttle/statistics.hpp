#pragma once

#include <array>
#include <cstdint>
#include <minsalt/throttle_options.hpp>
#include <unordered_map>
#include <vector>

namespace [[gnu::visibility("default")]] minsalt {
namespace io_detail {

/// Throughput and latency quantiles over the last 5 to 10 seconds, in constant memory.
class RecentLatency {
 public:
  explicit RecentLatency(Time now) : older_since_(now), newer_since_(now) {}

  void record(Time now, Duration latency, std::uint64_t count);

  /// Sets per_second and the quantiles.
  void fill(Time now, ThrottleStatistics& statistics);

 private:
  void rotate(Time now);

  using Histogram = std::array<std::uint64_t, 64 * 8>;  // Eight buckets to each doubling.
  Histogram older_{};
  Histogram newer_{};
  Time older_since_;
  Time newer_since_;
};

/// The counters of one throttle, and the jobs that its watchdog observes. Not thread-safe.
class Statistics {
 public:
  explicit Statistics(Time now) : recent_latency_(now) {}

  /// Counts the tasks, or the items of a slice, that succeeded in the job's current attempt.
  void record_successes(Time now, const Job& job, std::uint64_t item_count);
  ThrottleStatistics get_snapshot(Time now);

  void watch_job(Job& job, const TaskOptions& options) { watched_jobs_.emplace(&job, options); }
  void unwatch_job(Job& job) {
    if (!watched_jobs_.empty()) watched_jobs_.erase(&job);
  }
  /// The attempts that have passed `threshold` since the last call, and their ages.
  std::vector<std::pair<TaskOptions, Duration>> collect_overdue_tasks(Time now, Duration threshold);

  ThrottleStatistics totals;

 private:
  RecentLatency recent_latency_;
  std::unordered_map<Job*, TaskOptions> watched_jobs_;
};

}  // namespace io_detail
}  // namespace minsalt
