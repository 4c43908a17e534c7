#include "statistics.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace minsalt::io_detail {
namespace {

constexpr std::chrono::seconds kPeriod{5};

std::size_t get_bucket(Duration latency) {
  const auto length = static_cast<std::uint64_t>(std::max<Duration::rep>(latency.count(), 8));
  const auto shift = static_cast<std::size_t>(std::bit_width(length)) - 4;
  return shift * 8 + (length >> shift) - 8;
}

Duration get_bucket_midpoint(std::size_t bucket) {
  return Duration(std::llround(
      std::ldexp(static_cast<double>(bucket % 8) + 8.5, static_cast<int>(bucket / 8))));
}

}  // namespace

void RecentLatency::rotate(Time now) {
  if (now - newer_since_ < kPeriod) return;
  const auto periods = (now - newer_since_) / kPeriod;
  older_ = periods == 1 ? newer_ : Histogram{};
  newer_ = {};
  newer_since_ += periods * kPeriod;
  older_since_ = newer_since_ - kPeriod;
}

void RecentLatency::record(Time now, Duration latency, std::uint64_t count) {
  rotate(now);
  newer_[get_bucket(latency)] += count;
}

void RecentLatency::fill(Time now, ThrottleStatistics& statistics) {
  rotate(now);
  Histogram cumulative{};
  std::ranges::transform(older_, newer_, cumulative.begin(), std::plus());
  std::partial_sum(cumulative.begin(), cumulative.end(), cumulative.begin());
  const std::uint64_t total = cumulative.back();
  if (total == 0 || now == older_since_) return;
  const auto percentile = [&](std::uint64_t percent) {
    const auto* bucket = std::ranges::lower_bound(cumulative, (total * percent + 99) / 100);
    return get_bucket_midpoint(static_cast<std::size_t>(bucket - cumulative.begin()));
  };
  statistics.per_second =
      static_cast<double>(total) / std::chrono::duration<double>(now - older_since_).count();
  statistics.p50 = percentile(50);
  statistics.p90 = percentile(90);
  statistics.p99 = percentile(99);
}

void Statistics::record_successes(Time now, const Job& job, std::uint64_t item_count) {
  if (item_count == 0) return;
  totals.succeeded += item_count;
  recent_latency_.record(now, (now - job.start_time) / item_count, item_count);
}

ThrottleStatistics Statistics::get_snapshot(Time now) {
  ThrottleStatistics snapshot = totals;
  recent_latency_.fill(now, snapshot);
  return snapshot;
}

std::vector<std::pair<TaskOptions, Duration>> Statistics::collect_overdue_tasks(
    Time now, Duration threshold) {
  std::vector<std::pair<TaskOptions, Duration>> overdue_tasks;
  for (const auto& [job, options] : watched_jobs_) {
    if (!job->holds_slot || job->is_reported || now - job->start_time <= threshold) continue;
    job->is_reported = true;
    overdue_tasks.emplace_back(options, now - job->start_time);
  }
  return overdue_tasks;
}

}  // namespace minsalt::io_detail
