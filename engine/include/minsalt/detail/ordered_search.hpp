// Shared between minsalt's libraries. Not part of the API.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

#include "minsalt/checkpoint.hpp"
#include "minsalt/detail/chunk_sizer.hpp"
#include "minsalt/detail/match_accumulator.hpp"
#include "minsalt/detail/workload.hpp"

namespace [[gnu::visibility("default")]] minsalt {
namespace detail {

template <class Match>
class ResultReporter;

/// What an asynchronous worker reports for a range that it acquired.
template <class Match>
struct CompletedRange {
  Range range{};
  /// How many positions from the range's start are checked. The rest is requeued.
  std::uint64_t checked_count = 0;
  std::span<const Match> matches{};
  std::uint64_t tried_count = 0;
  /// Thrown by the user's code in the unchecked rest, before any match there.
  std::exception_ptr error{};
};

/// How a search ended.
template <class Match>
struct SearchOutcome {
  Status status = Status::stopped;
  std::vector<Match> matches{};
  /// Its `devices` live as long as the search.
  Progress end{};
  /// From the scan at the watermark, from a callback, or from abort().
  std::exception_ptr error{};
  /// A failure of the machine and not of the job. It becomes a RunError.
  std::optional<std::system_error> run_error{};
};

/// One running search: a RangeScheduler behind a lock, with the stopping, progress, callbacks,
/// checkpoint and result that every kind of worker shares. Any thread may call any member between
/// the set-up and finish().
template <class Match>
class OrderedSearch {
 public:
  using Request = RangeRequest<Match>;
  using Result = MatchTraits<Match>::Result;

  /// Searches for `goal`, the workload's own or a part of it. The references must outlive it.
  OrderedSearch(const Workload<Match>& workload, const Request& goal, const RunOptions& options);
  OrderedSearch(const OrderedSearch&) = delete;
  OrderedSearch& operator=(const OrderedSearch&) = delete;
  ~OrderedSearch();

  /// Set-up: restores the file's position, and saves to it from now on.
  void open_checkpoint(const CheckpointOptions& options);
  /// Set-up: records everything below `next` as checked, with its matches.
  void restore(std::optional<std::uint64_t> next, std::span<const Match> matches);

  /// Runs this machine's workers until the search ends or none is left, and joins their matches
  /// into the result.
  void run_local_workers();

  /// Precedes any asynchronous worker's first range. Call it during set-up, or from
  /// Workload::run_devices.
  void enable_async_workers();
  /// For asynchronous workers: a range of up to `size`, if one can be assigned now.
  std::optional<Request> acquire_range(std::uint64_t size);
  void complete_range(const CompletedRange<Match>& completed);
  void requeue_range(Range range) { complete_range({range}); }

  /// Counts candidates that a device other than the CPU has tried.
  void add_device_hashes(std::string_view device_id, std::uint64_t count);
  void add_warning(std::string text);
  /// Ends the search with the status `stopped`, or with `error`.
  void abort(std::exception_ptr error = nullptr);
  /// Calls `function`, and ends the search with any exception that it throws.
  void abort_on_exception(const auto& function) {
    try {
      function();
    } catch (...) {
      abort(std::current_exception());
    }
  }
  /// Whether workers should go on.
  bool is_running() const;
  /// Where the next range will start, if any is left.
  std::optional<std::uint64_t> get_next_position() const;
  /// Without matches and devices.
  Progress get_progress() const;
  Seconds get_age() const { return Clock::now() - start_time_; }

  /// Once every worker has returned: makes the last callbacks and the last save.
  SearchOutcome<Match> finish();
  /// finish(), as the public result or exception.
  Result take_result();
  /// After finish(): whether a checkpoint save failed.
  bool has_save_failed() const;

 private:
  using Lock = std::unique_lock<std::mutex>;
  class CpuWorker;

  Lock lock_mutex() const;
  bool is_running(Clock::time_point now) const;
  MatchAccumulator<Match> make_accumulator() const;
  Progress make_progress() const;
  std::vector<DeviceUsage> list_device_usage() const;
  void run_cpu_workers(CpuWorker& worker);
  void run_worker(CpuWorker& worker, Clock::duration max_duration = Clock::duration::max());
  void record_range(Lock& lock, const CompletedRange<Match>& completed,
                    MatchAccumulator<Match>& accumulator, Clock::time_point now);
  void start_delivery_thread();
  void stop_delivery_thread();
  void deliver_results(Lock& lock, bool is_last = false);

  const Workload<Match>& workload_;
  const Request goal_;
  const RunOptions& options_;
  const Clock::time_point start_time_ = Clock::now();
  ChunkPolicy cpu_chunk_policy_;

  alignas(64) mutable std::mutex mutex_;
  std::uint64_t tried_count_ = 0;
  RangeScheduler<Match> scheduler_;
  /// Restored matches and those of asynchronous workers, and in the end the CPU's reduction too.
  MatchAccumulator<Match> accumulator_;
  SearchOutcome<Match> outcome_;
  /// Without the CPU, until finish().
  std::vector<DeviceUsage> devices_;
  std::string last_warning_;
  bool is_aborted_ = false;
  bool has_async_workers_ = false;
  std::condition_variable work_available_;

  /// Null if there is no callback and no checkpoint.
  std::unique_ptr<ResultReporter<Match>> reporter_;
  std::vector<std::string> warnings_;
  Clock::time_point next_delivery_time_ = Clock::time_point::max();
  bool is_delivery_due_ = false;
  bool is_delivery_closed_ = false;
  std::condition_variable delivery_due_;
  std::thread delivery_thread_;
};

/// A whole search on this machine.
template <class Match>
auto run_search(const Workload<Match>& workload, const RunOptions& options,
                const CheckpointOptions* checkpoint = nullptr) {
  OrderedSearch<Match> search(workload, workload.goal, options);
  if (checkpoint != nullptr) search.open_checkpoint(*checkpoint);
  search.run_local_workers();
  return search.take_result();
}

}  // namespace detail
}  // namespace minsalt
