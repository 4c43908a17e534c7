// How a search runs, and what it reports meanwhile. Nothing here changes the answer.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "minsalt/digest.hpp"

namespace [[gnu::visibility("default")]] minsalt {

inline constexpr unsigned kMaxThreads = 1024;

enum class Status {
  found,      ///< All that was asked for.
  exhausted,  ///< The range ended first.
  stopped,    ///< By the stop token or the deadline.
};

enum class Strategy {
  batched,     ///< Ranges of salts on vector kernels.
  sequential,  ///< A baseline: one salt at a time with Crypto++, on one thread.
  per_item,    ///< A baseline: one oneTBB task for each salt, with Crypto++.
};

/// One device's share of a search.
struct DeviceUsage {
  /// "cpu" for all CPU threads, or as in DeviceInfo. Under MPI, "rank1/cuda:0" is another rank's.
  std::string id;
  std::uint64_t hashes = 0;

  bool operator==(const DeviceUsage&) const = default;
};

struct Progress {
  /// Everything in the range below this has been checked. Empty past 2^64-1.
  std::optional<std::uint64_t> next{};
  /// Candidates tried so far, those above `next` too.
  std::uint64_t tried = 0;
  double seconds = 0;
  /// How many hits there are below `next`.
  std::uint64_t found = 0;
  /// Those hits, unless `keep_hits` is off; or the lowest digest below `next`. Valid in the call.
  std::span<const Hit> hits{};
  /// In place of `hits`, in a search with the user's own code.
  std::span<const std::uint64_t> values{};
  /// Each device's share of `tried`. Valid in the call.
  std::span<const DeviceUsage> devices{};
};

/// The callbacks run in order and one at a time, on the calling thread or on one that the search
/// starts for them, and all before the search returns. Workers go on meanwhile, until 65,536 hits
/// wait for delivery. An exception from a callback ends the search and reaches its caller.
struct RunOptions {
  /// 0 is usable_cores(). oneTBB gives no more than the process's own limit, which is the number
  /// of cores unless the program has raised it with tbb::global_control.
  unsigned threads = 0;
  /// Candidates that a thread takes at a time. A small grain spends time on handing out work, and
  /// a large one wastes work above the answer. 0 sizes it by the clock, as the search runs.
  std::uint64_t grain = 0;
  /// Salt search only.
  Strategy strategy = Strategy::batched;
  /// Salt search only: one of backends(). Empty picks the best.
  std::string backend{};

  std::stop_token stop{};
  std::optional<std::chrono::steady_clock::time_point> deadline{};

  std::function<void(const Progress&)> on_progress{};
  std::chrono::steady_clock::duration progress_interval = std::chrono::milliseconds(100);
  /// Salt search only: gets the hits in ascending order, each once, as soon as all below them is
  /// checked. A lowest-digest search calls it once, at its end.
  std::function<void(std::span<const Hit>)> on_hits{};
  /// Off, hits go only to `on_hits` or `on_values`, and memory does not grow with their number.
  bool keep_hits = true;
  /// Gets one line for each fault that the search recovers from with the same answer, such as a
  /// compiled kernel that fails its self-test and is replaced by a slower one.
  std::function<void(std::string_view)> on_warning{};
  /// In place of `on_hits`, in a search with the user's own code.
  std::function<void(std::span<const std::uint64_t>)> on_values{};
  /// Salt search only: "cpu"; "auto", which adds every GPU once the search is likely to outlast its
  /// start-up; or a comma-separated list of "cpu", "gpu" (all) and ids from list_devices(). A
  /// device that fails is dropped with a warning, and a search with no worker left throws RunError.
  std::string devices = "cpu";
};

/// A failure of the machine, such as a checkpoint that cannot be saved, that ended a search or
/// followed its end. `Result` is SearchResult or FindResult.
template <class Result>
class RunError : public std::system_error {
 public:
  RunError(const std::system_error& cause, Result result)
      : std::system_error(cause), result_(std::make_shared<Result>(std::move(result))) {}

  /// What the search had reached. Its status may be `found`.
  const Result& get_result() const noexcept { return *result_; }

 private:
  std::shared_ptr<const Result> result_;
};

/// The cores that this process may use: its affinity mask, or its cgroup's quota if that is less.
unsigned usable_cores();

/// "found", "exhausted" or "stopped".
std::string_view name(Status status);

}  // namespace minsalt
