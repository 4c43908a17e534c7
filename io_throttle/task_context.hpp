// What the calling thread is running, and how one attempt of a job is run.
#pragma once

#include <atomic>
#include <coroutine>
#include <memory>
#include <minsalt/io_detail/job.hpp>
#include <optional>

namespace minsalt::io_detail {

/// The job whose code this thread is running, or null.
inline constinit thread_local std::atomic<Job*> running_job = nullptr;
inline Job* get_running_job() noexcept { return running_job.load(std::memory_order_relaxed); }

/// False on the event loop and in a callback, where a wait would delay what it waits for.
bool may_block() noexcept;

/// Whether a task or a callback on this thread has called exit(), and so will never end.
bool is_exiting() noexcept;

/// Keeps `object` alive for the jobs that exit() leaves unfinished.
void leak_at_exit(std::shared_ptr<void> object);

/// The end of one attempt.
struct AttemptResult {
  enum class Outcome { succeeded, failed, cancelled } outcome = Outcome::succeeded;
  /// False for a job that was dropped from the queue or got no thread.
  bool has_run = false;
  /// Set if the task threw Retry.
  std::optional<Setback> setback;
  /// For a slice of a range: the number of items that succeeded.
  std::optional<std::uint64_t> item_count;
};

/// Starts the job, or resumes it at `continuation`, and stores its exception. Returns nothing if
/// the job is a coroutine that has suspended. A slice takes further items while `allows_batching`.
std::optional<AttemptResult> run_attempt(Job& job, std::coroutine_handle<> continuation,
                                         const std::atomic<bool>& allows_batching) noexcept;

/// Runs a continuation as a callback, which must not block.
void run_callback(Continuation& continuation) noexcept;

}  // namespace minsalt::io_detail
