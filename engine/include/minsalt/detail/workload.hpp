// Shared between minsalt's libraries. Not part of the API.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "minsalt/detail/range_scheduler.hpp"
#include "minsalt/find_first.hpp"
#include "minsalt/search.hpp"

namespace [[gnu::visibility("default")]] minsalt {
namespace detail {

/// Appends the request's matches to the empty vector, ascending; when minimizing, only the one that
/// beats the others and the bound. Returns the number of candidates tried. If it throws, the vector
/// holds the matches below the candidate that threw. One thread at a time calls it.
template <class Match>
using ScanFunction =
    std::move_only_function<std::uint64_t(const RangeRequest<Match>&, std::vector<Match>&)>;

using WarningSink = std::function<void(std::string)>;

template <class Match>
class OrderedSearch;

/// Which of a machine's devices a process takes: every `count`-th, from `index`.
struct DeviceShare {
  unsigned index = 0;
  unsigned count = 1;
  /// If set: the devices that failed in earlier searches, which are skipped and appended to.
  std::vector<std::string>* dropped_ids = nullptr;
};

/// What the engine needs to know of one search, whatever is searched for. It holds the state that
/// outlives a range, such as compiled kernels.
template <class Match>
struct Workload {
  RangeRequest<Match> goal{};
  ScoreOrder<Match> score_order{};
  /// Called once for each CPU thread, from that thread.
  std::function<ScanFunction<Match>(WarningSink)> make_scan_function{};
  /// Evaluates a position that a checkpoint or another machine reports. Empty if it is no match.
  std::function<std::optional<Match>(std::uint64_t)> evaluate{};
  /// Identifies the job in checkpoints and among machines.
  std::function<std::string()> get_fingerprint{};
  /// The job's field that must be set before the fingerprint can identify the user's code, if any.
  std::string_view missing_name_field{};
  /// Adds to the result what only the workload knows.
  std::function<void(typename MatchTraits<Match>::Result&)> annotate_result{};
  /// A smaller chunk takes no less time.
  std::uint64_t min_chunk_size = 1;
  /// The caller begins alone, since many such searches end before a second thread could wake.
  bool starts_on_caller = false;
  /// One thread scans, whatever RunOptions::threads says.
  bool is_sequential = false;
  /// Runs the workers other than CPU threads, until the search ends, they have all failed, or the
  /// token is stopped. It is called on a thread of its own.
  std::function<void(OrderedSearch<Match>&, const std::stop_token&)> run_devices{};
  bool uses_cpu = true;
};

// Beside what the scheduler needs, the traits name the public types that show a match: the Result,
// its Items, and the members of RunOptions and Progress that carry them.

template <>
struct MatchTraits<Hit> {
  using Result = SearchResult;
  using Item = Hit;
  static constexpr auto kCallback = &RunOptions::on_hits;
  static constexpr auto kProgressItems = &Progress::hits;

  static std::uint64_t get_position(const Hit& hit) { return hit.salt; }
  static const Digest& get_score(const Hit& hit) { return hit.digest; }
  static std::vector<Hit> to_items(std::vector<Hit> hits) { return hits; }
  static Result make_result(Status status, std::vector<Hit> hits, const Progress& end) {
    return {status,
            std::move(hits),
            end.next,
            end.tried,
            end.seconds,
            {},
            {std::from_range, end.devices}};
  }
};

template <>
struct MatchTraits<ScoredValue> {
  using Result = FindResult;
  using Item = std::uint64_t;
  static constexpr auto kCallback = &RunOptions::on_values;
  static constexpr auto kProgressItems = &Progress::values;

  static std::uint64_t get_position(const ScoredValue& match) { return match.value; }
  static std::uint64_t get_score(const ScoredValue& match) { return match.score; }
  static std::vector<std::uint64_t> to_items(const std::vector<ScoredValue>& matches) {
    std::vector<std::uint64_t> values(matches.size());
    std::ranges::transform(matches, values.begin(), get_position);
    return values;
  }
  static Result make_result(Status status, const std::vector<ScoredValue>& matches,
                            const Progress& end) {
    Result result{status, std::nullopt, end.next, end.tried, end.seconds, to_items(matches)};
    if (status == Status::found && !matches.empty()) result.value = matches[0].value;
    return result;
  }
};

/// Throws std::invalid_argument above kMaxThreads.
void check_thread_count(unsigned threads);

/// These throw std::invalid_argument for a job or an option that the search cannot honour. A
/// FindJob must outlive its workload.
Workload<Hit> make_workload(const ValidJob& job, const RunOptions& options, DeviceShare share = {});
Workload<ScoredValue> make_workload(const FindJob& job, const RunOptions& options);

}  // namespace detail
}  // namespace minsalt
