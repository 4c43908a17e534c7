// Ordered search with the user's own code in place of a hash.
#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "minsalt/range.hpp"
#include "minsalt/run.hpp"

namespace [[gnu::visibility("default")]] minsalt {

struct FindResult {
  Status status = Status::exhausted;
  /// The first of `values`, if the status is `found`.
  std::optional<std::uint64_t> value;
  /// Every number in the range below this has been checked. Empty past 2^64-1.
  std::optional<std::uint64_t> next;
  /// Numbers really tried, those above the answer too.
  std::uint64_t tried = 0;
  double seconds = 0;
  /// The matches below `next`, ascending, whatever the status; or the number with the lowest score
  /// below `next`.
  std::vector<std::uint64_t> values;
};

/// A number and its score. Lower scores are better.
struct ScoredValue {
  std::uint64_t value = 0;
  std::uint64_t score = 0;
};

/// Returns the least match in the part of the range that it is given, if there is one.
using RangeScanner = std::function<std::optional<std::uint64_t>(Range)>;

/// Returns the number with the lowest score in the part of the range that it is given, and the
/// least of them if several tie. Returns nothing if no number there is eligible.
using RangeScorer = std::function<std::optional<ScoredValue>(Range)>;

/// A search with the user's own code: set either `scanner` or `scorer`. Many threads call it at
/// once, on parts above the answer too, so its result must depend on its argument alone.
struct FindJob {
  Range range{};
  /// Find this many least matches, at most 10,000,000. With a scorer it must be 1.
  std::uint64_t count = 1;
  RangeScanner scanner{};
  RangeScorer scorer{};
  /// Stands for the code where jobs are compared, in a checkpoint and among MPI ranks: code that
  /// gives other results needs another name.
  std::string name{};
};

/// Finds the `count` least matches, or the number with the lowest score.
///
/// Throws std::invalid_argument for a bad job, and for options that apply to salt search only. An
/// exception from the job's code reaches the caller if a plain loop would have met it. Any number
/// of threads may call this at once, from inside oneTBB tasks too.
FindResult find(const FindJob& job, const RunOptions& options = {});

/// Turns a test of one number into a scanner, with the test inlined in its loop.
template <std::predicate<std::uint64_t> Predicate>
RangeScanner scan_with(Predicate predicate) {
  return [predicate = std::move(predicate)](Range part) -> std::optional<std::uint64_t> {
    for (std::uint64_t n = part.from; n != part.to; ++n) {
      if (predicate(n)) return n;
    }
    return predicate(part.to) ? std::optional(part.to) : std::nullopt;
  };
}

/// An integer of up to 64 bits, a float or a double.
template <class T>
concept ScoreValue =
    (std::integral<T> || std::floating_point<T>) && sizeof(T) <= sizeof(std::uint64_t);

/// Maps scores of one type to ScoredValue::score, exactly and in the same order. Throws
/// std::invalid_argument for NaN, which has no order.
template <ScoreValue T>
std::uint64_t encode_score(T score) {
  constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;
  if constexpr (std::floating_point<T>) {
    if (std::isnan(score)) throw std::invalid_argument("score: NaN cannot be ordered");
    const auto bits = std::bit_cast<std::uint64_t>(score == 0 ? 0.0 : double{score});
    return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
  } else {
    return static_cast<std::uint64_t>(score) ^ (std::signed_integral<T> ? kSignBit : 0);
  }
}

/// Turns a function from a number to its score into a scorer, with the function inlined in its
/// loop. It may return a std::optional, where nothing means that the number is not eligible.
template <std::invocable<std::uint64_t> Function>
  requires ScoreValue<typename decltype(std::optional(std::declval<Function&>()(0U)))::value_type>
RangeScorer score_with(Function get_score) {
  return [get_score = std::move(get_score)](Range part) {
    std::optional<ScoredValue> best;
    for (std::uint64_t n = part.from;; ++n) {
      if (const auto score = std::optional(get_score(n))) {
        const std::uint64_t encoded = encode_score(*score);
        if (!best || encoded < best->score) best = {n, encoded};
      }
      if (n == part.to) return best;
    }
  };
}

/// find() for the least number in `range` that `scanner` reports.
FindResult find_first_by_range(Range range, const RangeScanner& scanner,
                               const RunOptions& options = {});

/// find() for the `count` least numbers in `range` for which `predicate` is true.
template <std::predicate<std::uint64_t> Predicate>
FindResult find_first(Range range, std::uint64_t count, const Predicate& predicate,
                      const RunOptions& options = {}) {
  return find({.range = range, .count = count, .scanner = scan_with(std::cref(predicate))},
              options);
}

/// find() for the least number in `range` for which `predicate` is true.
template <std::predicate<std::uint64_t> Predicate>
FindResult find_first(Range range, const Predicate& predicate, const RunOptions& options = {}) {
  return find_first(range, 1, predicate, options);
}

/// find() for the number in `range` with the lowest score. `get_score` is as for score_with().
template <std::invocable<std::uint64_t> Function>
FindResult find_min(Range range, const Function& get_score, const RunOptions& options = {}) {
  return find({.range = range, .scorer = score_with(std::cref(get_score))}, options);
}

}  // namespace minsalt
