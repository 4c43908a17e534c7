#include "overload_detector.hpp"

#include <algorithm>
#include <cmath>

namespace minsalt::io_detail {
namespace {

constexpr double kBackgroundDecay = 0.997;
// The prior of the background share is kPriorShare, with the weight of kPriorCount attempts.
constexpr double kPriorShare = 0.05;
constexpr double kPriorCount = 60;
constexpr double kMinBackground = 0.04;
constexpr double kMaxBackground = 0.35;
constexpr int kMaxWindow = 48;
// The negative logarithm of the probability at which chance is ruled out.
constexpr double kRequiredEvidence = 11;
constexpr double kRequiredEvidenceIfExpected = 4.5;

/// The exponent of the Chernoff bound on `failure_count` or more failures in `count` attempts.
double get_evidence(double failure_count, double count, double background) {
  const double share = failure_count / count;
  if (share <= background) return 0;
  const double success_term =
      share < 1 ? (1 - share) * std::log((1 - share) / (1 - background)) : 0;
  return count * (share * std::log(share / background) + success_term);
}

}  // namespace

std::uint32_t OverloadDetector::on_start() {
  failures_.reset(++last_sequence_ % failures_.size());
  return last_sequence_;
}

void OverloadDetector::on_success() {
  success_count_ = success_count_ * kBackgroundDecay + 1;
  background_count_ *= kBackgroundDecay;
}

bool OverloadDetector::has_failed(std::uint32_t sequence) const {
  return last_sequence_ - sequence < failures_.size() && failures_[sequence % failures_.size()];
}

void OverloadDetector::record_failure(std::uint32_t sequence) {
  if (last_sequence_ - sequence < failures_.size()) failures_.set(sequence % failures_.size());
}

bool OverloadDetector::on_failure(std::uint32_t sequence, bool is_expected) {
  if (last_sequence_ - sequence >= failures_.size()) return false;
  record_failure(sequence);
  const double background =
      std::clamp((background_count_ + kPriorShare * kPriorCount) / (success_count_ + kPriorCount),
                 kMinBackground, kMaxBackground);
  // Results can arrive out of order, so windows extend both ways.
  for (const std::uint32_t step : {~0U, 1U}) {
    int failure_count = 1;
    std::uint32_t other = sequence;
    for (int count = 2; count <= kMaxWindow; ++count) {
      other += step;
      if (!has_failed(other)) continue;
      if (get_evidence(++failure_count, count, background) >
          (is_expected ? kRequiredEvidenceIfExpected : kRequiredEvidence)) {
        return true;
      }
    }
  }
  if (!is_expected && !has_failed(sequence - 1) && !has_failed(sequence + 1)) ++background_count_;
  return false;
}

void OverloadDetector::raise_background() {
  background_count_ = kMaxBackground * (success_count_ + kPriorCount);
}

}  // namespace minsalt::io_detail
