#pragma once

#include <minsalt/io_detail/job.hpp>

#include "adaptive_limit.hpp"
#include "adaptive_rate.hpp"
#include "overload_detector.hpp"

namespace [[gnu::visibility("default")]] minsalt {
namespace io_detail {

/// The concurrency limit and the rate of one key. It decides what a failure is evidence of, and
/// passes it to AdaptiveLimit or AdaptiveRate. It reads no clock and takes no lock.
///
/// - Background: failures that are sparse in the order of the starts. They change nothing.
/// - A concurrency cap: dense failures above the number in flight that has succeeded.
/// - A rate limit: dense failures, repeatedly, at a number in flight that has succeeded.
/// - An outage: no success for a long time. Slowing down is of no use, so attempts run out. If
///   it lasts, a circuit breaker opens, and tasks fail without running.
/// - Failing requests: a run of tasks that fail at any load. It resembles a used-up quota, so a
///   canary, which is a task from far back in the queue, starts right after a failure. If only the
///   canaries succeed, the load is not the cause, and attempts run out as in an outage.
class AdaptiveControl {
 public:
  struct Failure {
    Time start_time;
    Setback setback;
    bool is_retry;  ///< The task has had a failure that counted as an attempt.
    bool is_last;   ///< The task gives up if this one counts.
    std::uint32_t
        first_failure_success_count;  ///< get_success_count() at the task's first failure.
  };

  AdaptiveControl(int ceiling, Duration max_outage) : limit_(ceiling), max_outage_(max_outage) {}

  /// The limit to report.
  int get_limit() const { return limit_.get_limit(); }
  /// The earliest time for a start while `in_flight` attempts run. Time::max() at the limit.
  Time get_start_time(int in_flight) const;
  bool is_paced() const { return rate_.is_active(); }
  /// The number of successes so far, which wraps.
  std::uint32_t get_success_count() const { return success_count_; }
  /// Set if the next start is a canary: its distance from the back of the queue, as a share of the
  /// queue's length, in [0, 1).
  std::optional<double> get_canary_position() const;
  /// Whether tasks are to fail without running.
  bool is_circuit_open(Time now) const { return now < circuit_close_time_; }

  /// `in_flight` includes this attempt. Each tag is passed to exactly one of the next three.
  AttemptTag on_start(Time now, int in_flight);
  /// An empty tag stands for an attempt that was released earlier, and has now succeeded.
  void on_success(Time now, AttemptTag tag, Duration latency);
  /// True if the control itself caused the failure, so that it does not count as an attempt.
  bool on_failure(Time now, AttemptTag tag, const Failure& failure);
  /// For an attempt that leaves its slot without a result. One that lends it has a `latency`.
  void on_release(Time now, AttemptTag tag, std::optional<Duration> latency);

 private:
  bool has_succeeded() const { return last_success_time_ != Time::min(); }
  bool is_request_specific(const Failure& failure) const;
  bool detect_outage(Time now, AttemptTag tag, const Failure& failure);
  void mark_down(Time now);
  void on_failure_while_down(Time now, const Failure& failure);
  void on_canary_success(Time now, Duration latency);
  void stop_pacing();
  void react_to_overload(Time now, AttemptTag tag, Time start_time, Setback setback);

  OverloadDetector detector_;
  AdaptiveLimit limit_;
  AdaptiveRate rate_;
  Duration max_outage_;
  int in_flight_ = 0;
  Time last_success_time_ = Time::min();
  std::uint32_t success_count_ = 0;
  Time last_overload_time_ = Time::min();

  // A drop is an overload at a number in flight that had succeeded.
  std::optional<Time> drop_time_;
  std::uint32_t drop_sequence_ = 0;
  bool has_succeeded_since_drop_ = false;
  int limit_before_drop_ = 0;

  std::optional<Time> outage_start_;
  bool is_down_ = false;
  Time down_time_;  // When it was marked down, or a canary last succeeded.
  Time circuit_close_time_ = Time::min();

  // Both count from the last success that was not a canary's.
  std::int64_t consecutive_failure_count_ = 0;
  int canary_success_count_ = 0;
  std::uint32_t canary_failure_count_ = 0;
  bool is_canary_due_ = false;
  // Only the failure of an attempt that starts from this time on is followed by canaries.
  Time canary_rearm_time_ = Time::min();
  bool has_failing_requests_ = false;  // Canaries have shown that some tasks fail at any load.
};

}  // namespace io_detail
}  // namespace minsalt
