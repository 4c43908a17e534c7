#pragma once

#include <cstdint>
#include <minsalt/io_detail/job.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace [[gnu::visibility("default")]] minsalt {
namespace io_detail {

/// Finds the concurrency limit with the most throughput.
///
/// It runs one trial after another. A trial sets a limit and samples the calls that start under it.
/// By Little's law their throughput is calls in flight over latency, which is known after one round
/// trip, long before a count of completions would converge. Two trials give a slope: the percent of
/// throughput gained for a percent more calls in flight.
///
/// - doubling: from 8, while the slope is steep.
/// - climbing: trials alternate above and below a centre, which moves along the slope.
/// - capped: above some number the server fails calls, or its latency jumps. The limit stays there,
///   with an occasional trial above.
///
/// A call above the verified limit, which each normal latency above it raises by one, is a
/// probe. No call replaces one that ends while probes are outstanding. So a jump in latency slows
/// the probes only, and they show where it is.
class AdaptiveLimit {
 public:
  explicit AdaptiveLimit(int ceiling);

  int get_limit() const { return limit_; }
  int get_verified_limit() const { return verified_limit_; }
  /// The earliest time for a start while `in_flight` calls run. Time::max() at the limit.
  Time get_start_time(int in_flight) const;
  /// While probes run, a call at the cap counts too, since a probe may have overtaken it.
  bool is_above_cap(AttemptTag tag) const {
    return mode_ == Mode::capped && std::cmp_greater(tag.in_flight + (limit_ > cap_), cap_);
  }
  /// Whether `latency` is several times the recent mean.
  bool is_slow(Duration latency) const;

  /// `in_flight` includes this call.
  AttemptTag on_start(Time now, int in_flight);
  /// `latency` is empty for a call that says nothing about the server's speed, such as a failure.
  void on_end(Time now, AttemptTag tag, std::optional<Duration> latency);
  /// The server fails calls above `cap`, and each failure pauses the key for `pause`.
  void on_cap(Time now, int cap, Duration pause);
  /// Discards the cap, and doubles from `limit`.
  void restart(int limit);

 private:
  enum class Mode { doubling, climbing, capped };

  struct Sample {
    Time first_start_time;
    Time last_start_time;
    int started_count = 0;
    int ended_count = 0;
    int peak_in_flight = 0;
    double in_flight_sum = 0;
    double seconds_sum = 0;
    std::vector<double> latencies;  // In seconds, of the calls that succeeded.
  };

  struct TrialResult {
    double in_flight;
    double seconds;            // The mean of the clipped latencies.
    double relative_variance;  // Of that mean.
  };

  double get_clip_seconds() const;
  bool is_noisy() const;
  bool is_sampling(Time now) const;
  void check_probes(Time now);
  bool is_sample_complete(Time now) const;
  TrialResult evaluate_sample(Time now);
  void conclude_trial(Time now);
  std::optional<double> get_slope(const TrialResult& result) const;
  void continue_doubling(const TrialResult& result);
  void climb(const TrialResult& result);
  void stay_at_cap(const TrialResult& result);
  void set_cap(int cap);
  void start_climbing(double centre);
  void begin_trial(double limit);

  int ceiling_;
  int limit_ = 1;
  Mode mode_ = Mode::doubling;
  std::uint8_t trial_ = 0;
  int sample_size_ = 0;
  Sample sample_;
  std::optional<TrialResult> previous_;
  double variation_ = 0;  // Of the clipped latency: variance over squared mean, smoothed.

  // What clipping removes, from the calls that are not probes. All four decay.
  double call_count_ = 0;
  double slow_count_ = 0;
  double clipped_seconds_ = 0;
  double excess_seconds_ = 0;
  double min_seconds_ = 0;

  int verified_limit_ = 0;
  int peak_fast_in_flight_ = 0;    // Of the probes with a normal latency, since the last cap.
  double verified_seconds_ = 0;    // The latency of the call that verified it.
  int untrusted_probe_count_ = 0;  // Further ones with a normal latency that verify nothing.
  int probe_count_ = 0;            // Outstanding ones of this trial.
  Time last_probe_time_;
  Time probe_start_time_;
  Time time_;

  double centre_ = 0;
  double trend_ = 0;
  bool is_above_centre_ = false;

  int cap_ = 0;
  int stride_ = 1;
  int calls_between_probes_ = 0;
  double seconds_at_cap_ = 0;
};

}  // namespace io_detail
}  // namespace minsalt
