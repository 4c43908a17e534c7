// Shared between minsalt's libraries. Not part of the API.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "minsalt/detail/range_scheduler.hpp"

namespace [[gnu::visibility("default")]] minsalt {
namespace detail {

/// The value of a search's reduction: the least matches of the ranges that some workers scanned.
/// When minimizing it keeps each range's best, since a stop may leave the overall best above the
/// watermark.
template <class Match>
class MatchAccumulator {
 public:
  /// A `max_match_count` of 0 keeps nothing.
  MatchAccumulator(std::uint64_t max_match_count, bool is_minimizing)
      : max_match_count_(is_minimizing ? kLastSalt : max_match_count),
        is_minimizing_(is_minimizing) {}

  /// Merges in ascending matches, of one range or of another accumulator.
  void add_matches(std::span<const Match> matches) {
    if (max_match_count_ == 0 || matches.empty()) return;
    const auto middle = matches_.insert_range(matches_.end(), matches);
    const auto first = std::ranges::lower_bound(
        matches_.begin(), middle, Traits::get_position(matches[0]), {}, Traits::get_position);
    std::ranges::inplace_merge(first, middle, matches_.end(), {}, Traits::get_position);
    if (matches_.size() > max_match_count_) matches_.resize(max_match_count_);
  }

  /// Associative and commutative, so any tree of joins gives the same value.
  void join(MatchAccumulator&& other) {
    if (other.matches_.size() > matches_.size()) matches_.swap(other.matches_);
    add_matches(std::exchange(other.matches_, {}));
  }

  /// When minimizing: `best` is certain, so no match below it can be the result.
  void discard_below(const Match& best) {
    matches_.erase(matches_.begin(), find_position(Traits::get_position(best)));
  }

  /// The matches below `watermark`, or the best of them.
  std::vector<Match> take_result(std::optional<std::uint64_t> watermark,
                                 const ScoreOrder<Match>& score_order = {}) {
    if (watermark) matches_.erase(find_position(*watermark), matches_.end());
    if (!is_minimizing_ || matches_.empty()) return std::move(matches_);
    return {*std::ranges::min_element(matches_, score_order.is_better)};
  }

 private:
  using Traits = MatchTraits<Match>;

  auto find_position(std::uint64_t position) {
    return std::ranges::lower_bound(matches_, position, {}, Traits::get_position);
  }

  std::uint64_t max_match_count_;
  bool is_minimizing_;
  std::vector<Match> matches_;
};

}  // namespace detail
}  // namespace minsalt
