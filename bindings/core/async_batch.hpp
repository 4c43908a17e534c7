#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <stop_token>

#include "job_result.hpp"
#include "minsalt/batch.hpp"

namespace minsalt::bindings {

/// A Batch whose host polls for the outcomes, in the order of the jobs. One thread at a time may
/// use it, except that any thread may call cancel().
class AsyncBatch {
 public:
  /// Throws std::invalid_argument unless `settings` holds only valid run options of a batch.
  explicit AsyncBatch(const Request& settings);

  /// Whether push_job() and push_error() would block until an earlier job ends.
  bool is_full() const { return !batch_.halted() && batch_.is_full(); }
  /// Whether pop() has an outcome left to return, now or later.
  bool has_pending_jobs() const { return !jobs_.empty(); }

  /// An invalid request becomes an outcome with an error.
  void push_job(const Request& request);
  /// Adds a job whose outcome is `error`.
  void push_error(std::exception_ptr error);

  /// Returns the next outcome; or nothing if that is not ready after `timeout`, or no job is
  /// pending. Throws the failure that has ended the whole batch.
  std::optional<Outcome> pop(std::chrono::nanoseconds timeout);

  /// Abandons the jobs that have not ended.
  void cancel() { stop_.request_stop(); }

 private:
  struct PendingJob {
    FormatOutput output{};
    std::vector<std::string> warnings{};
    std::exception_ptr error{};
  };

  struct FinishedJob {
    std::expected<SearchResult, std::string> search;
    std::optional<ValidJob> job;
  };

  BatchOptions make_batch_options(const Request& settings);
  void receive_results(std::chrono::nanoseconds timeout);

  std::stop_source stop_;
  std::deque<PendingJob> jobs_;
  std::deque<FinishedJob> received_results_;
  bool is_finished_ = false;

  // Guards the next two members, which the batch's threads append to.
  std::mutex mutex_;
  std::deque<FinishedJob> delivered_results_;
  std::vector<std::string> delivered_warnings_;
  std::condition_variable results_delivered_;

  Batch batch_;
};

}  // namespace minsalt::bindings
