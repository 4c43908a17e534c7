#include "adaptive_rate.hpp"

#include <algorithm>
#include <cmath>
#include <minsalt/io_detail/clock.hpp>
#include <minsalt/timeout.hpp>

namespace minsalt::io_detail {
namespace {

constexpr double kMinAcceptedCount = 4;  // For an estimate.
// The pace restarts at this share of the estimate.
constexpr double kHeadroom = 0.97;
constexpr double kHeadroomWithPause = 0.985;
constexpr std::size_t kMaxStartTimes = 256;
constexpr int kMaxDeclineCount = 6;
constexpr double kFirstGrowthScale = 5.4;
constexpr double kFirstGrowthPerPause = 1.3;
constexpr double kGrowthScale = 43;
// The pace ends when it has grown by this factor without an overload.
constexpr double kMaxGrowth = 1000;
constexpr double kMaxGrowthPerCall = 0.02;
// While no attempt is accepted, the next one follows after this share of the time so far.
constexpr double kPollShare = 0.38;
// A requested pause should take about one part in this many of the time.
constexpr double kTimePerPause = 28;
// Late timers may be caught up for this long.
constexpr std::chrono::milliseconds kMaxLateness{5};

double to_seconds(Duration length) { return std::max(Seconds(length).count(), 1e-6); }

}  // namespace

bool AdaptiveRate::is_ineffective() const { return decline_count_ >= kMaxDeclineCount; }

double AdaptiveRate::get_pace() const {
  const auto count = static_cast<double>(std::max<std::int64_t>(accepted_count_, 0));
  const double progress = count / growth_scale_;
  return base_rate_ * std::exp(std::min(0.02 * progress + 0.05 * std::pow(progress, 3),
                                        kMaxGrowthPerCall * count));
}

void AdaptiveRate::on_start(Time now) {
  if (!measurement_start_) measurement_start_ = resume_time_ = now;
  if (std::exchange(is_shortest_provisional_, false)) {
    // Attempts reach the server in any order, so only after the pause is the first burst known.
    const double count =
        std::max(shortest_.accepted_count + static_cast<double>(std::exchange(accepted_count_, 0)),
                 kMinAcceptedCount);
    base_rate_ *= count / std::exchange(shortest_.accepted_count, count);
  }
  ++accepted_count_;
  if (!is_active()) return;
  start_times_.push_back(now);
  if (start_times_.size() > kMaxStartTimes) start_times_.pop_front();
  const double pace = get_pace();
  next_start_time_ =
      after(Timeout(Seconds(1 / pace)), std::max(next_start_time_, now - kMaxLateness));
  if (pace > kMaxGrowth * base_rate_) deactivate();
}

void AdaptiveRate::begin_measurement(const Refusal& refusal) {
  measurement_start_ = exhaustion_time_ = refusal.start_time;
  resume_time_ =
      refusal.pause > Duration::zero() ? after(refusal.pause, refusal.now) : refusal.start_time;
  accepted_count_ = refusal.later_start_count;
  accepted_count_at_reaction_ = 0;
  start_times_.clear();
}

void AdaptiveRate::activate(const Refusal& refusal) {
  const auto count = static_cast<double>(accepted_count_ - refusal.later_start_count);
  const Measurement measurement{std::max(count, kMinAcceptedCount),
                                to_seconds(refusal.start_time - resume_time_)};
  // The first burst says little about the rate, so a pause counts as a part of its time.
  const double pause = std::min(Seconds(refusal.pause).count(), 60.0);
  const double seconds = std::max(measurement.seconds, 0.01);
  base_rate_ = measurement.accepted_count / std::max(seconds, std::sqrt(seconds * pause));
  growth_scale_ = std::max(kFirstGrowthScale, kFirstGrowthPerPause * base_rate_ * pause);
  shortest_ = measurement;
  is_shortest_provisional_ = pause > 0;
  decline_count_ = 0;
  begin_measurement(refusal);
  delay_next_start(refusal);
}

// A pause refills the server's bucket, so each measurement includes one burst. The difference from
// the shortest measurement does not. While the pace was below the rate the bucket stayed full, so
// the true rate is the greatest that any suffix of this measurement gives.
double AdaptiveRate::estimate_with_pause(const Measurement& measurement, double lower_bound,
                                         const Refusal& refusal) {
  std::optional<double> estimate;
  const auto consider = [&](const Measurement& suffix) {
    if (suffix.seconds < 2 * shortest_.seconds) return;
    estimate = std::max(estimate.value_or(0),
                        kHeadroomWithPause * (suffix.accepted_count - shortest_.accepted_count) /
                            (suffix.seconds - shortest_.seconds));
  };
  consider(measurement);
  double count = static_cast<double>(start_times_.size()) - refusal.later_start_count - 1;
  for (const Time time : start_times_) consider({count--, to_seconds(refusal.start_time - time)});
  if (measurement.seconds < shortest_.seconds) shortest_ = measurement;
  const double upper_bound = std::max(kHeadroomWithPause * get_pace(), lower_bound);
  return std::clamp(estimate.value_or(0.8 * upper_bound), std::max(lower_bound, upper_bound / 4),
                    upper_bound);
}

void AdaptiveRate::on_overload(const Refusal& refusal) {
  if (refusal.start_time <= last_reaction_time_) return;
  const std::int64_t count = accepted_count_ - refusal.later_start_count;
  if (count > std::exchange(accepted_count_at_reaction_, count)) {
    exhaustion_time_ = refusal.start_time;
  }
  if (static_cast<double>(count) >= kMinAcceptedCount) {
    const Measurement measurement{static_cast<double>(count),
                                  to_seconds(refusal.start_time - resume_time_)};
    const double rate =
        measurement.accepted_count / to_seconds(refusal.start_time - *measurement_start_);
    const double pause = Seconds(refusal.pause).count();
    const bool has_declined = rate < kHeadroom * std::exchange(previous_rate_, rate);
    decline_count_ = pause == 0 && has_declined ? decline_count_ + 1 : 0;
    // For a quota of a time window, `rate` depends on where in their windows the overloads fell.
    // The rate without the outage is too high, so their mean approaches the quota from above.
    const double active_rate = measurement.accepted_count / measurement.seconds;
    base_rate_ = pause > 0 ? estimate_with_pause(measurement, rate, refusal)
                           : kHeadroom * std::sqrt(rate * active_rate);
    // Few attempts give a rough estimate, which a quick growth corrects.
    growth_scale_ = std::max(
        std::min(std::max(3 * measurement.accepted_count, 2 * kFirstGrowthScale), kGrowthScale),
        kTimePerPause * pause * base_rate_);
    begin_measurement(refusal);
  } else if (count <= 0 && refusal.pause == Duration::zero() &&
             base_rate_ * to_seconds(refusal.start_time - exhaustion_time_) > kMinAcceptedCount) {
    resume_time_ = refusal.start_time;
  }
  delay_next_start(refusal);
}

void AdaptiveRate::delay_next_start(const Refusal& refusal) {
  last_reaction_time_ = refusal.now;
  const Seconds delay =
      std::max(Seconds(0.5 / base_rate_), kPollShare * Seconds(refusal.now - exhaustion_time_));
  next_start_time_ = after(std::max<Duration>(Timeout(delay), refusal.pause), refusal.now);
}

}  // namespace minsalt::io_detail
