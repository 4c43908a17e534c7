#include "retry.hpp"

#include <algorithm>
#include <cmath>

namespace minsalt::io_detail {

int count_failed_attempt(Job& job, int attempt_count, Setback setback, const RetryPolicy& policy,
                         AdaptiveControl* control, Time now) {
  constexpr int kMaxExemptAttempts = 50;
  if (attempt_count <= 1) job.exempt_attempt_count = 0;
  const int counted_attempts = std::max(attempt_count - job.exempt_attempt_count, 1);
  if (control == nullptr) return counted_attempts;
  if (attempt_count <= 1 || attempt_count >= kNoLimit) {
    job.first_failure_success_count = control->get_success_count();
  }
  const AdaptiveControl::Failure failure{
      .start_time = job.start_time,
      .setback = setback,
      .is_retry = counted_attempts > 1 && counted_attempts <= policy.attempts,
      .is_last = counted_attempts >= policy.attempts,
      .first_failure_success_count = job.first_failure_success_count};
  const bool is_exempt = job.tag.in_flight != 0 &&
                         control->on_failure(now, std::exchange(job.tag, {}), failure) &&
                         policy.attempts > 1 && job.exempt_attempt_count < kMaxExemptAttempts;
  job.exempt_attempt_count += is_exempt;
  return counted_attempts - is_exempt;
}

std::optional<Duration> get_retry_delay(const RetryPolicy& policy, int attempt_count,
                                        Setback setback, double jitter) {
  if (attempt_count >= policy.attempts || setback.wait > policy.longest_delay) return std::nullopt;
  using Nanoseconds = std::chrono::duration<double, std::nano>;
  const Nanoseconds delay = Nanoseconds(policy.first_delay) * std::exp2(attempt_count - 1);
  const Nanoseconds half = std::min<Nanoseconds>(delay, policy.longest_delay) / 2;
  return Timeout(std::max<Nanoseconds>(half, setback.wait) + half * jitter);
}

}  // namespace minsalt::io_detail
