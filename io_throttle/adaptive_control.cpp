#include "adaptive_control.hpp"

#include <algorithm>
#include <cmath>
#include <minsalt/io_detail/clock.hpp>
#include <minsalt/throttle_options.hpp>
#include <numbers>

namespace minsalt::io_detail {
namespace {

// Two drops within this many starts, plus four times the limit, are a rate limit.
constexpr int kDropDistance = 200;
// How long attempts may fail before the server counts as down. A server that has worked may be
// restarting, and if it says it is overloaded it may have a quota for each minute.
constexpr Duration kMaxInitialOutage = std::chrono::seconds(1);
constexpr Duration kMaxErrorOutage = std::chrono::seconds(5);
constexpr Duration kMaxRefusalOutage = std::chrono::seconds(65);
// If each failure takes long, this limit shortens the time in which the attempts run out.
constexpr int kLimitWhileDown = 64;
constexpr Duration kSlowFailureLatency = std::chrono::milliseconds(250);
// The circuit breaker opens when a task gives up after the server has been down for this long.
constexpr Duration kMaxDownTime = std::chrono::seconds(30);
// More consecutive failures than one task has with the default retry policy.
constexpr int kFailureRunLength = 8;
// This many canaries must succeed in a row, since one can follow the renewal of a quota.
constexpr int kCanaryEvidenceCount = 6;
// Retries start first, so load rarely fails one task again after this many others have succeeded.
constexpr std::uint32_t kOvertakingSuccessCount = 64;

}  // namespace

Time AdaptiveControl::get_start_time(int in_flight) const {
  return std::max(limit_.get_start_time(in_flight),
                  is_canary_due_ ? Time::min() : rate_.get_start_time());
}

std::optional<double> AdaptiveControl::get_canary_position() const {
  if (!is_canary_due_) return std::nullopt;
  // Multiples of the golden ratio cover the interval evenly. A position that succeeded is kept.
  return std::fmod(canary_failure_count_ * std::numbers::phi, 1.0);
}

AttemptTag AdaptiveControl::on_start(Time now, int in_flight) {
  in_flight_ = in_flight;
  // A canary takes no part in the measurements of the limit and the rate.
  if (std::exchange(is_canary_due_, false)) {
    canary_rearm_time_ = Time::max();
    return {.in_flight = static_cast<std::uint16_t>(in_flight), .is_canary = true};
  }
  AttemptTag tag = limit_.on_start(now, in_flight);
  tag.sequence = detector_.on_start();
  rate_.on_start(now);
  return tag;
}

void AdaptiveControl::on_success(Time now, AttemptTag tag, Duration latency) {
  in_flight_ -= tag.in_flight != 0;
  last_success_time_ = now;
  ++success_count_;
  circuit_close_time_ = Time::min();
  if (tag.is_canary) {
    on_canary_success(now, latency);
    return;
  }
  is_down_ = false;
  consecutive_failure_count_ = 0;
  canary_success_count_ = 0;
  is_canary_due_ = false;
  outage_start_.reset();
  detector_.on_success();
  if (tag.in_flight == 0) return;
  if (drop_time_ && now - latency > *drop_time_) has_succeeded_since_drop_ = true;
  limit_.on_end(now, tag, latency);
}

// Canaries run in pairs, back to back. If a quota admits both, it refills within two latencies, so
// it also admits an attempt that starts that long after them. Only such an attempt's failure
// counts.
void AdaptiveControl::on_canary_success(Time now, Duration latency) {
  down_time_ = now;
  canary_rearm_time_ = after(2 * latency, now);
  if (consecutive_failure_count_ < kFailureRunLength) return;
  canary_success_count_ = std::min(canary_success_count_ + 1, kCanaryEvidenceCount);
  is_canary_due_ = canary_success_count_ % 2 == 1;
  if (canary_success_count_ < kCanaryEvidenceCount) return;
  has_failing_requests_ = true;
  if (!is_down_) mark_down(now);
}

void AdaptiveControl::on_release(Time now, AttemptTag tag, std::optional<Duration> latency) {
  --in_flight_;
  if (tag.is_canary) {
    canary_rearm_time_ = now;
  } else {
    limit_.on_end(now, tag, latency);
  }
}

void AdaptiveControl::stop_pacing() {
  rate_.deactivate();
  drop_time_.reset();
}

bool AdaptiveControl::is_request_specific(const Failure& failure) const {
  const bool is_overtaken =
      success_count_ - failure.first_failure_success_count >= kOvertakingSuccessCount;
  return has_failing_requests_ ? is_overtaken || failure.is_retry : is_overtaken && !is_paced();
}

bool AdaptiveControl::detect_outage(Time now, AttemptTag tag, const Failure& failure) {
  if (tag.in_flight > 1) return false;
  if (!outage_start_) outage_start_ = in_flight_ == 0 ? failure.start_time : now;
  Duration grace_period = kMaxInitialOutage;
  if (has_succeeded())
    grace_period = failure.setback.overloaded ? kMaxRefusalOutage : kMaxErrorOutage;
  return now - *outage_start_ > std::min(grace_period, max_outage_);
}

void AdaptiveControl::mark_down(Time now) {
  is_down_ = true;
  down_time_ = now;
  stop_pacing();
  limit_.restart(std::max(limit_before_drop_, get_limit()));
}

void AdaptiveControl::on_failure_while_down(Time now, const Failure& failure) {
  if (now - failure.start_time > kSlowFailureLatency && get_limit() < kLimitWhileDown) {
    limit_.restart(kLimitWhileDown);
  }
  if (consecutive_failure_count_ % kFailureRunLength == 0) is_canary_due_ = true;
  // The open time grows with the outage, so a list of any length needs few further attempts.
  const Duration down_duration = now - down_time_;
  if (failure.is_last && down_duration > kMaxDownTime &&
      consecutive_failure_count_ >= kFailureRunLength) {
    circuit_close_time_ = after(std::min(down_duration, max_outage_), now);
  }
}

bool AdaptiveControl::on_failure(Time now, AttemptTag tag, const Failure& failure) {
  const Time start_time = failure.start_time;
  const Setback setback = failure.setback;
  --in_flight_;
  if (tag.is_canary) {
    ++canary_failure_count_;
    canary_rearm_time_ = now;
    canary_success_count_ = 0;
    return has_succeeded() && !is_down_;
  }
  const bool has_pause = setback.wait > Duration::zero();
  const bool is_in_run = ++consecutive_failure_count_ >= kFailureRunLength;
  // A failure that one request gets repeatedly may be its own fault, so only its first is evidence
  // unless the server limits the rate.
  const bool is_evidence = !is_request_specific(failure) && (!failure.is_retry || is_paced());
  // A sequential caller's first failures are sparse among its retries, but they form a run.
  const bool is_overload =
      has_pause || (is_evidence && ((!is_paced() && limit_.is_above_cap(tag)) ||
                                    detector_.on_failure(tag.sequence, is_paced()) ||
                                    (is_in_run && tag.in_flight == 1)));
  if ((setback.overloaded || tag.is_probe) && !is_request_specific(failure))
    detector_.record_failure(tag.sequence);
  rate_.on_failure();
  if ((is_overload || is_paced() || is_in_run) && !is_down_ && detect_outage(now, tag, failure)) {
    mark_down(now);
  }
  if (is_overload) last_overload_time_ = now;
  if (is_down_) {
    on_failure_while_down(now, failure);
  } else {
    if (is_overload) react_to_overload(now, tag, start_time, setback);
    if (is_in_run && is_paced() && !has_pause && start_time >= canary_rearm_time_)
      is_canary_due_ = true;
  }
  limit_.on_end(now, tag, std::nullopt);
  return has_succeeded() && !is_down_ && !is_request_specific(failure) &&
         (last_overload_time_ >= start_time - (now - start_time) ||
          (is_paced() ? setback.overloaded : limit_.is_above_cap(tag)));
}

void AdaptiveControl::react_to_overload(Time now, AttemptTag tag, Time start_time,
                                        Setback setback) {
  const AdaptiveRate::Refusal refusal{
      .now = now,
      .start_time = start_time,
      .later_start_count = detector_.count_starts_since(tag.sequence),
      .pause = setback.wait};
  const bool has_pause = setback.wait > Duration::zero();
  // With a pause, one refusal at a number in flight that has not succeeded is enough for a cap.
  const bool is_unverified =
      has_succeeded() && std::cmp_greater(tag.in_flight, std::max(limit_.get_verified_limit(), 1));
  if (is_paced() && !(has_pause && (is_unverified || limit_.is_above_cap(tag)))) {
    rate_.on_overload(refusal);
    if (rate_.is_ineffective()) {
      detector_.raise_background();
      stop_pacing();
    }
    return;
  }
  if (!is_paced() &&
      (tag.in_flight == 1 || (std::cmp_less_equal(tag.in_flight, limit_.get_verified_limit()) &&
                              !limit_.is_above_cap(tag)))) {
    const bool is_recent = drop_time_ && detector_.count_starts_since(drop_sequence_) <
                                             kDropDistance + 4 * limit_before_drop_;
    if (!is_recent) {
      limit_before_drop_ = get_limit();
      has_succeeded_since_drop_ = false;
    }
    if (tag.in_flight == 1 || has_pause || has_succeeded_since_drop_) {
      rate_.activate(refusal);
      limit_.restart(limit_before_drop_);
      return;
    }
    if (!is_recent) rate_.begin_measurement(refusal);
    drop_time_ = now;
    drop_sequence_ = tag.sequence;
  } else if (has_pause && !has_succeeded() && !is_paced()) {
    // The first burst met either kind of limit, and a wrong guess would cost another pause.
    rate_.activate(refusal);
  }
  // No attempt replaces a failed one, so the limit converges on the number that the server holds.
  // That is wrong for a failure that outlasts the successes: those in flight may all fail too.
  const bool is_late = last_success_time_ > start_time && limit_.is_slow(now - start_time);
  const bool is_saturated = in_flight_ + 1 >= get_limit() && !is_late;
  limit_.on_cap(now, std::min(tag.in_flight - 1, is_saturated ? in_flight_ : kNoLimit),
                setback.wait);
}

}  // namespace minsalt::io_detail
