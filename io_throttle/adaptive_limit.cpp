#include "adaptive_limit.hpp"

#include <algorithm>
#include <cmath>
#include <minsalt/timeout.hpp>
#include <numbers>
#include <utility>

namespace minsalt::io_detail {
namespace {

// The factors are chosen on the tuning models of tests/io_throttle/server_models.hpp.
constexpr int kFirstLimit = 8;
// Quick calls are sampled for at least this long, since their delays come in bursts.
constexpr std::chrono::milliseconds kMinSampleTime{4};
// A sample is large enough to give the mean latency with about this relative error.
constexpr double kPrecision = 0.027;
constexpr double kPrecisionWhileDoubling = 0.56;
constexpr double kMaxSampleRounds = 3;
// A latency is slow, and is clipped, at this multiple of the previous trial's mean.
constexpr double kClipFactor = 2.8;
constexpr double kTailWeight = 0.8;
constexpr double kTailDecay = 0.998;

// Doubling continues unless the slope is below this: with noisy latency, by standard errors.
constexpr double kSteepSlope = 0.3;
constexpr double kErrorsPerVariation = 7;
constexpr double kMaxErrors = 2.9;
constexpr double kNoisyVariation = 0.31;
// With noisy latency, doubling also ends when the latency has grown by the first factor. The number
// in flight is then multiplied by the second.
constexpr double kMaxLatencyGrowth = 6;
constexpr double kNoisyRetreat = 0.39;
// How many doublings are reverted for each unit by which the last slope fell short.
constexpr double kRetreat = 1.5;

// The slope at which more calls in flight are not worth their latency. It is above zero so that
// the limit comes down to the knee of a server that only queues the excess.
constexpr double kMinUsefulSlope = 0.06;
// Below both of these a queue costs nothing, while a limit of 2 or 3 would make client and server
// sleep alternately. There the limit drifts up instead of down.
constexpr double kNegligibleSeconds = 0.002;
constexpr double kNegligibleLimit = 32;
// Trials lie this factor above and below the centre. Wider tolerates more noise, and costs more.
constexpr double kSpread = 1.13;
// The centre moves by this share at a slope of 1, and by the second more when slopes agree.
constexpr double kGain = 0.064;
constexpr double kMomentum = 0.21;
constexpr double kTrendMemory = 0.2;

// Probes start after this share of a latency. Calls that began together also end together, and at
// that moment the server has fewer in flight than the client counts.
constexpr double kProbeDelay = 0.15;
// Slow probes are a jump in latency if their probability is otherwise below this.
constexpr double kSignificance = 4e-4;
// A jump slows the highest probes, unless new connections reorder them. Then at least this share of
// the limit must be slow, which is more than stragglers are.
constexpr double kMinReorderedShare = 0.15;
// A probe above a jump has a normal latency if it overtakes another call, so several must agree.
constexpr int kUntrustedProbeCount = 4;
constexpr int kCallsBetweenProbes = 48;
constexpr double kTimePerProbePause = 11;

}  // namespace

AdaptiveLimit::AdaptiveLimit(int ceiling) : ceiling_(ceiling) { begin_trial(kFirstLimit); }

void AdaptiveLimit::restart(int limit) {
  mode_ = Mode::doubling;
  verified_limit_ = std::max(limit, kFirstLimit);
  begin_trial(verified_limit_);
}

void AdaptiveLimit::begin_trial(double limit) {
  limit_ = std::clamp(static_cast<int>(std::lround(limit)), 1, ceiling_);
  if (++trial_ == 0) ++trial_;
  sample_ = {};
  probe_count_ = 0;
  probe_start_time_ = time_ + Timeout(Seconds(previous_ ? kProbeDelay * previous_->seconds : 0));
  const double precision = mode_ == Mode::doubling ? kPrecisionWhileDoubling : kPrecision;
  const double required_size =
      std::min(variation_ / (precision * precision), kMaxSampleRounds * limit_ + 32);
  sample_size_ = std::max({static_cast<int>(required_size), limit_ / 2, 8});
  if (mode_ == Mode::capped) {
    sample_size_ =
        limit_ > cap_ ? std::max(limit_ / 4, 4) : std::max(limit_, calls_between_probes_);
  }
}

Time AdaptiveLimit::get_start_time(int in_flight) const {
  if (in_flight >= limit_) return Time::max();
  if (in_flight < verified_limit_) return Time::min();
  return probe_count_ < limit_ - verified_limit_ ? probe_start_time_ : Time::max();
}

double AdaptiveLimit::get_clip_seconds() const {
  return previous_ ? std::max(kClipFactor * previous_->seconds, kNegligibleSeconds) : HUGE_VAL;
}

bool AdaptiveLimit::is_slow(Duration latency) const {
  return Seconds(latency).count() > get_clip_seconds();
}

bool AdaptiveLimit::is_sampling(Time now) const {
  return sample_.started_count < sample_size_ || now - sample_.first_start_time < kMinSampleTime;
}

AttemptTag AdaptiveLimit::on_start(Time now, int in_flight) {
  AttemptTag tag{.in_flight = static_cast<std::uint16_t>(in_flight), .trial = trial_};
  sample_.peak_in_flight = std::max(sample_.peak_in_flight, in_flight);
  tag.is_probe = in_flight > verified_limit_;
  if (tag.is_probe) {
    ++probe_count_;
    last_probe_time_ = now;
  } else if (now < probe_start_time_ && limit_ > verified_limit_) {
    return tag;  // The trial's limit is not in effect yet.
  }
  if (sample_.started_count == 0) sample_.first_start_time = now;
  tag.is_sampled = is_sampling(now);
  if (tag.is_sampled) {
    ++sample_.started_count;
    sample_.last_start_time = now;
    sample_.in_flight_sum += in_flight;
  }
  return tag;
}

void AdaptiveLimit::on_end(Time now, AttemptTag tag, std::optional<Duration> latency) {
  time_ = now;
  const bool is_current = tag.trial == trial_;
  if (is_current && tag.is_probe) probe_count_ = std::max(probe_count_ - 1, 0);
  if (is_current && tag.is_sampled) ++sample_.ended_count;
  if (latency) {
    const double seconds = Seconds(*latency).count();
    const double clipped = std::min(seconds, get_clip_seconds());
    // Probes are counted, not ranked by their tags, since they may reach the server in any order.
    // The highest tag bounds the count, which may include probes of an earlier trial.
    if (!is_slow(*latency) && tag.is_probe && (is_current || mode_ != Mode::capped)) {
      peak_fast_in_flight_ = std::max<int>(peak_fast_in_flight_, tag.in_flight);
      if (untrusted_probe_count_ > 0) {
        --untrusted_probe_count_;
        probe_start_time_ = now + Timeout(Seconds(kProbeDelay * seconds));
      } else if (verified_limit_ < std::min(limit_, peak_fast_in_flight_)) {
        ++verified_limit_;
        verified_seconds_ = seconds;
      }
    }
    if (std::cmp_less_equal(tag.in_flight, verified_limit_)) {
      call_count_ = call_count_ * kTailDecay + 1;
      slow_count_ = slow_count_ * kTailDecay + is_slow(*latency);
      clipped_seconds_ = clipped_seconds_ * kTailDecay + clipped;
      excess_seconds_ = excess_seconds_ * kTailDecay + seconds - clipped;
    }
    if (is_current && tag.is_sampled) {
      sample_.latencies.push_back(seconds);
      sample_.seconds_sum += seconds;
    }
  }
  check_probes(now);
  if (is_sample_complete(now)) conclude_trial(now);
}

bool AdaptiveLimit::is_noisy() const { return !previous_ || variation_ > kNoisyVariation; }

bool AdaptiveLimit::is_sample_complete(Time now) const {
  // A sample at the cap is long, so it ends early if the latency has jumped there too.
  const auto timed_count = static_cast<double>(sample_.latencies.size());
  if (mode_ == Mode::capped && !is_noisy() && timed_count >= std::max(cap_, kFirstLimit) &&
      sample_.seconds_sum > timed_count * get_clip_seconds()) {
    return true;
  }
  if (is_sampling(now)) return false;
  const int missing_count = sample_.started_count - sample_.ended_count;
  const int tolerated_count =
      sample_.started_count / (mode_ == Mode::doubling && is_noisy() ? 4 : 16);
  if (missing_count <= tolerated_count &&
      (verified_limit_ >= sample_.peak_in_flight || is_noisy())) {
    return true;
  }
  // Stragglers, which may never end, are waited for only until they would be clipped.
  const double age = Seconds(now - std::max(sample_.last_start_time, last_probe_time_)).count();
  const double mean = (sample_.seconds_sum + missing_count * age) / sample_.started_count;
  return age >
         (is_noisy() ? std::min(kClipFactor * mean, 4 * get_clip_seconds()) : get_clip_seconds());
}

void AdaptiveLimit::check_probes(Time now) {
  const int unverified_count = std::min(probe_count_, sample_.peak_in_flight - verified_limit_);
  if (unverified_count <= 0 || !is_slow(now - last_probe_time_)) return;
  const double slow_share = (slow_count_ + 2) / (call_count_ + 3);
  const bool is_scattered =
      peak_fast_in_flight_ > verified_limit_ && unverified_count < kMinReorderedShare * limit_;
  const bool is_gradual = verified_seconds_ > 0.85 * get_clip_seconds();
  if (mode_ == Mode::capped || (!is_gradual && !is_scattered && !is_noisy() &&
                                std::pow(slow_share, unverified_count) < kSignificance)) {
    set_cap(verified_limit_);
    untrusted_probe_count_ = kUntrustedProbeCount;
    // This costs far more than a refusal, so it is tried ever more rarely.
    calls_between_probes_ = std::clamp(4 * calls_between_probes_, 16 * cap_, 64 * cap_);
    begin_trial(cap_);
  } else {
    probe_count_ = 0;  // They may be slow by chance, so others follow.
  }
}

AdaptiveLimit::TrialResult AdaptiveLimit::evaluate_sample(Time now) {
  std::vector<double>& latencies = sample_.latencies;
  const double timed_mean =
      sample_.seconds_sum / std::max(static_cast<double>(latencies.size()), 1.0);
  latencies.insert(latencies.end(),
                   static_cast<std::size_t>(sample_.started_count - sample_.ended_count),
                   std::max(Seconds(now - sample_.last_start_time).count(), timed_mean));
  const auto count = static_cast<double>(latencies.size());
  // Clipping at a multiple of the clipped mean itself, by iteration, scales with the latency.
  double mean = HUGE_VAL;
  double mean_square = 0;
  for (int iteration = 0; iteration < 6; ++iteration) {
    const double clip_seconds = kClipFactor * std::exchange(mean, 1e-9);
    mean_square = 0;
    for (const double seconds : latencies) {
      const double clipped = std::min(seconds, clip_seconds);
      mean += clipped / count;
      mean_square += clipped * clipped / count;
    }
  }
  const double variation = std::max(mean_square / (mean * mean) - 1, 0.0);
  variation_ = previous_ ? std::lerp(variation_, variation, 0.3) : variation;
  min_seconds_ = previous_ ? std::min(min_seconds_ * 1.02, mean) : mean;
  return {sample_.in_flight_sum / sample_.started_count, mean, variation_ / count};
}

void AdaptiveLimit::conclude_trial(Time now) {
  if (sample_.latencies.empty() && sample_.ended_count == sample_.started_count) {
    begin_trial(limit_);
    return;
  }
  const TrialResult result = evaluate_sample(now);
  const bool is_first = !previous_;
  if (sample_.peak_in_flight < limit_) {
    // Something else holds the work back, so the trial says nothing about its limit.
    is_above_centre_ = false;
    begin_trial(mode_ == Mode::climbing ? centre_ / kSpread : limit_);
  } else if (mode_ == Mode::doubling) {
    continue_doubling(result);
  } else if (mode_ == Mode::climbing) {
    climb(result);
  } else {
    stay_at_cap(result);
  }
  previous_ = result;
  if (is_first) probe_start_time_ = now + Timeout(Seconds(kProbeDelay * result.seconds));
}

std::optional<double> AdaptiveLimit::get_slope(const TrialResult& result) const {
  if (!previous_) return std::nullopt;
  const double log_in_flight_ratio = std::log(result.in_flight / previous_->in_flight);
  if (std::abs(log_in_flight_ratio) < 0.08) return std::nullopt;
  // The part that clipping removes is taken as constant: too few calls have it to measure a change.
  const double tail =
      kTailWeight * min_seconds_ * excess_seconds_ / std::max(clipped_seconds_, 1e-9);
  const double log_latency_ratio = std::log((result.seconds + tail) / (previous_->seconds + tail));
  return std::clamp(1 - log_latency_ratio / log_in_flight_ratio, -1.0, 1.0);
}

void AdaptiveLimit::continue_doubling(const TrialResult& result) {
  const double slope = get_slope(result).value_or(1);
  const double error =
      std::sqrt(result.relative_variance + (previous_ ? previous_->relative_variance : 0)) /
      std::numbers::ln2;
  // Noise can hide a decline from each step, but not from the whole sequence.
  if (is_noisy() && result.seconds > kMaxLatencyGrowth * min_seconds_) {
    start_climbing(kNoisyRetreat * result.in_flight);
  } else if (slope + error * std::min(kErrorsPerVariation * variation_, kMaxErrors) > kSteepSlope &&
             limit_ < ceiling_) {
    begin_trial(2.0 * limit_);
  } else if (slope > kSteepSlope) {
    start_climbing(ceiling_ * kSpread);
  } else {
    // The last doubling did little or harm, so the best limit lies within or before it.
    start_climbing(result.in_flight * std::exp2(kRetreat * (slope - kSteepSlope)));
  }
}

void AdaptiveLimit::start_climbing(double centre) {
  mode_ = Mode::climbing;
  centre_ = centre;
  trend_ = 0;
  is_above_centre_ = false;
  begin_trial(centre_ / kSpread);
}

void AdaptiveLimit::climb(const TrialResult& result) {
  if (const auto slope = get_slope(result)) {
    // Slopes that agree mean that the best limit is far away, and lengthen the step.
    const bool is_negligible = result.seconds < kNegligibleSeconds && centre_ < kNegligibleLimit;
    const double gradient = *slope + (is_negligible ? kMinUsefulSlope : -kMinUsefulSlope);
    trend_ = std::lerp(gradient, trend_, kTrendMemory);
    const double gain = kGain + (gradient * trend_ > 0 ? kMomentum * std::abs(trend_) : 0);
    centre_ = std::max(centre_ * std::exp(gradient * gain), 1.0);
  }
  centre_ = std::min(centre_, static_cast<double>(ceiling_));
  is_above_centre_ = !is_above_centre_;
  begin_trial(is_above_centre_ ? std::max(centre_ * kSpread, centre_ + 0.51)
                               : std::min(centre_ / kSpread, centre_ - 0.51));
}

void AdaptiveLimit::set_cap(int cap) {
  if (mode_ != Mode::capped) {
    mode_ = Mode::capped;
    seconds_at_cap_ = previous_ ? previous_->seconds : 0;
    calls_between_probes_ = kCallsBetweenProbes;
  }
  cap_ = std::max(cap, 1);
  verified_limit_ = std::min(verified_limit_, cap_);
  peak_fast_in_flight_ = 0;
  stride_ = 1;
}

void AdaptiveLimit::on_cap(Time now, int cap, Duration pause) {
  if (cap >= limit_) return;
  time_ = now;
  set_cap(cap);
  const double calls_per_pause = cap_ * Seconds(pause).count() / std::max(seconds_at_cap_, 1e-3);
  calls_between_probes_ = std::max(
      calls_between_probes_, static_cast<int>(std::min(kTimePerProbePause * calls_per_pause, 1e6)));
  begin_trial(cap_);
}

void AdaptiveLimit::stay_at_cap(const TrialResult& result) {
  if (seconds_at_cap_ == 0) seconds_at_cap_ = result.seconds;
  if (limit_ > cap_) {
    cap_ = limit_;
    stride_ *= 3;
  }
  if (result.seconds > 1.5 * seconds_at_cap_ * (1 + 2 * std::sqrt(result.relative_variance))) {
    // The server has slowed, so the best limit may lie well below the cap.
    verified_limit_ = std::max(verified_limit_ * 3 / 4, 1);
    start_climbing(cap_ * std::max(std::sqrt(seconds_at_cap_ / result.seconds), 0.5));
  } else if (stride_ > std::max(cap_, 9)) {
    start_climbing(cap_);
  } else {
    begin_trial(cap_ + stride_);
  }
}

}  // namespace minsalt::io_detail
