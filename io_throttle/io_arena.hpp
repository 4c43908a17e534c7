#pragma once

#include <oneapi/tbb/task_arena.h>

#include <deque>
#include <memory>
#include <minsalt/io_detail/event_loop.hpp>
#include <minsalt/io_detail/job.hpp>
#include <optional>

#include "scheduler_mutex.hpp"

namespace [[gnu::visibility("default")]] minsalt {
namespace io_detail {

/// The task_arena in which one throttle's blocking jobs run. All its slots are reserved and are
/// occupied by I/O threads, so it takes no oneTBB worker, and global_control does not limit it.
///
/// Its size bounds the threads: one slot for each job that may be in flight, plus spare slots,
/// since a thread cannot leave the arena while it waits. A task_arena costs memory for each slot
/// and cannot be resized, so a full one is replaced by a larger one, up to that bound.
///
/// Threads take jobs directly. As graph tasks, each job would wake every idle thread of the arena.
/// All members need the scheduler mutex.
class IoArena : public std::enable_shared_from_this<IoArena> {
 public:
  /// Runs the job, with the lock released meanwhile. Returns the elapsed time.
  using RunJob = Duration (*)(Job&, SchedulerLock&);
  /// Ends a job that cannot get a thread. Called on the event loop, without the mutex.
  using FailJob = void (*)(Job&, std::exception_ptr);

  IoArena(RunJob run_job, FailJob fail_job) : run_job_(run_job), fail_job_(fail_job) {}

  /// A lower limit has no effect, since the jobs that were admitted before it must still run.
  void raise_limit(int limit);
  /// The job starts after the next request_threads().
  void push_job(Job& job);
  void request_threads();
  /// Counts threads that wait through this library. Each gets a spare slot.
  void add_blocked_threads(int delta) { blocked_thread_count_ += delta; }
  /// Counts threads that run a callback after their job has ended. Each gets a spare slot.
  void add_callback_threads(int delta) { callback_thread_count_ += delta; }

 private:
  // While jobs are quicker than waking a thread, the active threads take them all. A timer detects
  // that they have stopped taking them.
  static constexpr Duration kQuickJobTime = std::chrono::microseconds(4);
  static constexpr Duration kSlowJobTime = std::chrono::microseconds(100);
  static constexpr Duration kStallCheckInterval = std::chrono::microseconds(500);

  bool has_active_thread() const { return thread_count_ > blocked_thread_count_; }
  void schedule_stall_check();
  /// False if the arena is full and has its greatest size.
  bool reserve_slot();
  void start_thread();
  void run_jobs() noexcept;

  RunJob run_job_;
  FailJob fail_job_;
  std::shared_ptr<tbb::task_arena> arena_;
  std::deque<Job*> ready_jobs_;
  int limit_ = 2;  // oneTBB adds a worker's slot to an arena of one.
  int thread_count_ = 0;
  int starting_thread_count_ = 0;  // These three are included in thread_count_.
  int blocked_thread_count_ = 0;
  int callback_thread_count_ = 0;
  Duration mean_job_time_ = kSlowJobTime;
  std::uint64_t taken_job_count_ = 0;
  std::optional<Timer> stall_timer_;
};

}  // namespace io_detail
}  // namespace minsalt
