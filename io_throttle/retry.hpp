// What follows a failed attempt. It reads no clock and takes no lock.
#pragma once

#include <minsalt/throttle_options.hpp>
#include <optional>

#include "adaptive_control.hpp"

namespace [[gnu::visibility("default")]] minsalt {
namespace io_detail {

/// Reports the failure of the job's attempt number `attempt_count` to `control`, which may be null.
/// Returns the number of its attempts that count: those that the control caused do not. A job that
/// cannot be retried passes at least kNoLimit.
int count_failed_attempt(Job& job, int attempt_count, Setback setback, const RetryPolicy& policy,
                         AdaptiveControl* control, Time now);

/// The delay after `attempt_count` failures, or nothing if the policy allows no further attempt.
/// `jitter`, from 0 to 1, spreads tasks that failed together, also if they got the same wait.
std::optional<Duration> get_retry_delay(const RetryPolicy& policy, int attempt_count,
                                        Setback setback, double jitter);

}  // namespace io_detail
}  // namespace minsalt
