#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <span>
#include <stop_token>

#include "minsalt/batch.hpp"
#include "minsalt/checkpoint.hpp"

namespace minsalt::detail {

/// Throws std::invalid_argument if every row's search would reject `options`. Returns whether the
/// CPU is among its devices.
bool check_batch_options(const BatchOptions& options);

/// What the rows of one batch share. Any thread may call the functions.
struct RowContext {
  const BatchOptions& options;
  /// The clock that `row_timeout` is measured on.
  std::function<std::chrono::steady_clock::duration()> get_time;
  std::function<void(const RowProgress&)> on_progress;
  std::function<void(std::string_view)> on_warning;
  /// Without the CPU, rows get no trial on one thread.
  bool uses_cpu = check_batch_options(options);
  /// Only the row that has every thread uses devices, so this needs no lock.
  mutable std::vector<std::string> dropped_device_ids{};
};

/// One row's search, which can be stopped and resumed with another number of threads.
class RowSearch {
 public:
  using Duration = std::chrono::steady_clock::duration;

  /// `context` must outlive it. Throws std::invalid_argument if the output file needs a
  /// `filter_name` that the job lacks.
  RowSearch(BatchRow row, std::uint64_t index, const RowContext& context);

  /// Validates the job once. Returns the result so far, with its fingerprint.
  const BatchResult& validate();
  /// After validate(), makes the row bad if a search would reject its job, as for having no
  /// condition. The search does this itself, so call it only to learn the error sooner.
  void validate_workload();
  /// Starts from an earlier run's position and hits, unless they are inconsistent with the job.
  void restore_position(const Checkpoint& saved);
  /// Finishes the row with an earlier run's final result, unless that is inconsistent with the job.
  void restore_result(Status status, const Checkpoint& saved);

  /// Searches on this thread, until the row has been searched for `limit` in total. A row that is
  /// expected to take longer is not searched. In both cases is_hard() is then true.
  void run_trial(const std::stop_token& stop, Duration limit);
  /// Searches on `threads` threads until the row is finished, `stop` is requested, or it has been
  /// searched for `limit` in total.
  void run_to_end(const std::stop_token& stop, unsigned threads, Duration limit = Duration::max());

  bool is_finished() const { return is_finished_; }
  bool is_hard() const { return is_hard_; }
  Duration get_search_time() const { return search_time_; }
  /// An approximate upper bound on its memory.
  std::size_t estimate_bytes() const;

  BatchResult take_result() { return std::move(result_); }
  /// A file to remove once the result is durable, or an empty path.
  const std::filesystem::path& get_checkpoint_path() const { return checkpoint_path_; }

 private:
  std::optional<std::vector<Hit>> verify_hits(const Checkpoint& saved) const;
  void run_until(RunOptions run, Duration limit);
  void resume_search(const RunOptions& run);
  void append_new_hits(std::span<const Hit> hits);
  void set_error(std::string error);

  const RowContext* context_;
  std::uint64_t index_;
  Job job_;
  BatchResult result_;
  Duration search_time_{};
  bool is_finished_ = false;
  bool is_hard_ = false;
  bool saves_checkpoint_ = false;
  std::filesystem::path checkpoint_path_;
};

}  // namespace minsalt::detail
