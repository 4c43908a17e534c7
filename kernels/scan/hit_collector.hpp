#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "minsalt/detail/scanner.hpp"
#include "minsalt/score.hpp"

namespace minsalt::detail {

/// Puts the candidates of one request to Crypto++, in ascending order, and keeps the hits.
class HitCollector {
 public:
  HitCollector(const ValidJob& job, const ScanRequest& request, std::vector<Hit>& hits)
      : job_(job), max_hit_count_(request.max_hit_count), bound_(request.bound), hits_(hits) {}

  /// Returns whether the salt was kept.
  bool check_salt(std::uint64_t salt) {
    const Hit hit = job_.hash(salt);
    if (bound_ && !is_better(job_.get_score(), hit.digest, *bound_)) return false;
    if (!job_.accepts(hit)) return false;
    if (job_.best()) {
      bound_ = hit.digest;
      hits_.clear();
      if (!is_better(job_.get_score(), job_.get_optimum(), hit.digest)) max_hit_count_ = 1;
    }
    hits_.push_back(hit);
    return true;
  }

  bool is_full() const { return hits_.size() >= max_hit_count_; }
  const std::optional<Digest>& get_bound() const { return bound_; }

 private:
  const ValidJob& job_;
  std::uint64_t max_hit_count_;
  std::optional<Digest> bound_;
  std::vector<Hit>& hits_;
};

}  // namespace minsalt::detail
