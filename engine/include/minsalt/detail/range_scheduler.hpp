// Shared between minsalt's libraries. Not part of the API.
#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "minsalt/range.hpp"
#include "minsalt/run.hpp"

namespace [[gnu::visibility("default")]] minsalt {
namespace detail {

/// Specialized for each type of match, with get_position(match) and an ordered get_score(match).
template <class Match>
struct MatchTraits;

/// How a minimizing search compares matches.
template <class Match>
struct ScoreOrder {
  /// A strict weak order.
  bool (*is_better)(const Match&, const Match&) = [](const Match& match, const Match& other) {
    return MatchTraits<Match>::get_score(match) < MatchTraits<Match>::get_score(other);
  };
  /// If set, no match is better than this one, so nothing above an equal one is needed.
  std::optional<Match> optimum{};
};

/// A range to scan, and what to find in it.
template <class Match>
struct RangeRequest {
  Range range{};
  /// The scan may end at this many matches.
  std::uint64_t max_match_count = 1;
  /// Find the match with the lowest score, and the least position among equal scores.
  bool is_minimizing = false;
  /// When minimizing: a match below `range` whose score must be beaten.
  std::optional<Match> bound{};
};

/// The position after `position`, which is empty past 2^64-1.
inline std::optional<std::uint64_t> get_successor(std::uint64_t position) {
  return position == kLastSalt ? std::nullopt : std::optional(position + 1);
}

/// Assigns a range to workers in ascending parts, takes their results in any order, and keeps the
/// watermark: the first position that is not known to be checked. The caller locks.
///
/// Why the answer is that of a sequential loop: every position is unassigned, in exactly one entry
/// of `unchecked_`, or checked, and the watermark is the least of the first two kinds. A match or
/// an exception becomes certain only when the watermark reaches it, so everything below it has been
/// checked, whatever the sizes of the parts and whichever finished first. Work is withheld only
/// above the last match needed or above an exception, where a sequential loop never arrives. A
/// match is discarded only for a lower one that scores no worse, which becomes certain first.
///
/// Memory is one entry for each range in flight plus the buffered matches. No position is assigned
/// that has `max_buffered_count` buffered matches below it, which is the back-pressure.
template <class Match>
class RangeScheduler {
 public:
  using Request = RangeRequest<Match>;
  static constexpr std::size_t kMaxBufferedCount = 1 << 16;

  explicit RangeScheduler(const Request& goal, std::size_t max_buffered_count = kMaxBufferedCount,
                          ScoreOrder<Match> score_order = {})
      : first_unassigned_(goal.range.from),
        goal_(goal),
        score_order_(std::move(score_order)),
        max_buffered_count_(max_buffered_count),
        last_needed_(goal.range.to) {}

  /// Assigns up to `size` of the lowest positions that no worker holds. Returns nothing if they are
  /// not needed, or not until buffered matches are taken.
  std::optional<Range> acquire_range(std::uint64_t size) {
    const auto from = get_next_position();
    if (!from || is_backlogged(*from)) return std::nullopt;
    const auto entry = find_requeued(*this);
    if (entry == unchecked_.end()) {
      const Range range = Range{*from, last_needed_}.first(size);
      first_unassigned_ = get_successor(range.to);
      return unchecked_.emplace_back(range).range;
    }
    const Range range = entry->range.first(size);
    if (range == entry->range) {
      entry->is_requeued = false;
      --requeued_count_;
    } else {
      entry->range.from = range.to + 1;
      unchecked_.insert(entry, {range});
    }
    return range;
  }

  /// What to find in the start of an acquired range. Returns nothing if acquire_range() would no
  /// longer assign it; the worker then requeues the range.
  std::optional<Request> make_request(Range range) const {
    if (!is_needed(range.from) || is_backlogged(range.from)) return std::nullopt;
    const std::size_t lower_count = count_buffered_below(range.from);
    if (goal_.is_minimizing) return Request{range, kLastSalt, true, get_bound(lower_count)};
    return Request{range, goal_.max_match_count - taken_count_ - lower_count};
  }

  /// Records the start of an acquired range, or all of it, as checked. `matches` are ascending.
  void complete_range(Range range, std::span<const Match> matches) {
    const auto entry = find_unchecked(range.from);
    if (range.to == entry->range.to) {
      unchecked_.erase(entry);
    } else {
      entry->range.from = range.to + 1;
    }
    if (matches.empty() || !is_needed(range.from)) return;
    if (goal_.is_minimizing) {
      buffer_if_better(matches.back());
      return;
    }
    buffered_.insert_range(
        buffered_.begin() + static_cast<std::ptrdiff_t>(count_buffered_below(range.from)), matches);
    if (buffered_.size() < goal_.max_match_count - taken_count_) return;
    buffered_.resize(goal_.max_match_count - taken_count_);
    last_needed_ = Traits::get_position(buffered_.back());
  }

  /// Returns the unchecked rest of an acquired range, which starts at `from`. It is assigned again
  /// before any higher position.
  void requeue_range(std::uint64_t from) {
    find_unchecked(from)->is_requeued = true;
    ++requeued_count_;
  }

  /// Records that the scan threw in the unchecked rest of an acquired range, before any match.
  void fail_range(std::uint64_t from, std::exception_ptr error) {
    if (!is_needed(from)) return;
    error_position_ = from;
    error_ = std::move(error);
  }

  /// Removes the matches below the watermark from the buffer, and returns them in order. When
  /// minimizing it returns none, and updates get_best().
  std::vector<Match> take_certain_matches() {
    const auto end = buffered_.begin() + static_cast<std::ptrdiff_t>(count_certain());
    std::vector<Match> matches;
    if (!goal_.is_minimizing) {
      matches.assign(buffered_.begin(), end);
    } else if (end != buffered_.begin()) {
      best_ = end[-1];
    }
    taken_count_ += matches.size();
    buffered_.erase(buffered_.begin(), end);
    return matches;
  }

  /// Empty past 2^64-1.
  std::optional<std::uint64_t> get_watermark() const {
    const auto first = unchecked_.empty() ? first_unassigned_ : unchecked_.front().range.from;
    return first && *first <= last_needed_ ? first : get_successor(last_needed_);
  }

  /// `stopped` until the answer is certain.
  Status get_status() const {
    const auto watermark = get_watermark();
    if (watermark && *watermark <= last_needed_) return Status::stopped;
    const std::uint64_t count = get_taken_count() + buffered_.size();
    return count >= (goal_.is_minimizing ? 1 : goal_.max_match_count) ? Status::found
                                                                      : Status::exhausted;
  }

  /// The exception that a sequential loop meets, once that is certain.
  std::exception_ptr get_error() const {
    const bool is_reached = error_ && get_watermark() == error_position_;
    return is_reached && error_position_ <= last_needed_ ? error_ : nullptr;
  }

  /// Where acquire_range() starts, now or after back-pressure ends. Empty if it has no work left.
  std::optional<std::uint64_t> get_next_position() const {
    const auto entry = find_requeued(*this);
    const auto from = entry == unchecked_.end() ? first_unassigned_ : entry->range.from;
    return from && is_needed(*from) ? from : std::nullopt;
  }

  bool has_certain_matches() const { return !buffered_.empty() && count_certain() != 0; }
  std::uint64_t get_taken_count() const { return best_ ? 1 : taken_count_; }
  const std::optional<Match>& get_best() const { return best_; }

 private:
  using Traits = MatchTraits<Match>;

  struct UncheckedRange {
    Range range;
    bool is_requeued = false;
  };

  static auto find_requeued(auto& self) {
    return self.requeued_count_ == 0
               ? self.unchecked_.end()
               : std::ranges::find_if(self.unchecked_, &UncheckedRange::is_requeued);
  }

  auto find_unchecked(std::uint64_t from) {
    return std::ranges::lower_bound(unchecked_, from, {},
                                    [](const UncheckedRange& entry) { return entry.range.from; });
  }

  bool is_needed(std::uint64_t position) const {
    return position <= last_needed_ && (!error_ || position < error_position_);
  }

  bool is_backlogged(std::uint64_t position) const {
    return buffered_.size() >= max_buffered_count_ &&
           count_buffered_below(position) >= max_buffered_count_;
  }

  std::size_t count_buffered_below(std::uint64_t position) const {
    return static_cast<std::size_t>(
        std::ranges::lower_bound(buffered_, position, {}, Traits::get_position) -
        buffered_.begin());
  }

  std::size_t count_certain() const {
    const auto watermark = get_watermark();
    return watermark ? count_buffered_below(*watermark) : buffered_.size();
  }

  // The best match below the buffer's entry `index`. When minimizing, scores fall along the buffer.
  std::optional<Match> get_bound(std::size_t index) const {
    if (index != 0) return buffered_[index - 1];
    return best_ ? best_ : goal_.bound;
  }

  void buffer_if_better(const Match& match) {
    const std::size_t index = count_buffered_below(Traits::get_position(match));
    const auto has_lower_score = [&](const Match& other) {
      return score_order_.is_better(other, match);
    };
    const auto bound = get_bound(index);
    if (bound && !score_order_.is_better(match, *bound)) return;
    const auto above = buffered_.begin() + static_cast<std::ptrdiff_t>(index);
    buffered_.insert(buffered_.erase(above, std::find_if(above, buffered_.end(), has_lower_score)),
                     match);
    if (score_order_.optimum && !score_order_.is_better(*score_order_.optimum, match))
      last_needed_ = std::min(last_needed_, Traits::get_position(match));
  }

  // The fields that each range updates come first, so that few cache lines move between cores.
  std::optional<std::uint64_t> first_unassigned_;
  /// Ranges in flight or requeued, ascending.
  std::vector<UncheckedRange> unchecked_;

  Request goal_;
  ScoreOrder<Match> score_order_;
  std::size_t max_buffered_count_;
  std::uint64_t last_needed_;
  std::size_t requeued_count_ = 0;
  /// Matches that have not been taken, ascending.
  std::vector<Match> buffered_;
  std::uint64_t taken_count_ = 0;
  std::optional<Match> best_;
  std::exception_ptr error_;
  std::uint64_t error_position_ = 0;
};

}  // namespace detail
}  // namespace minsalt
