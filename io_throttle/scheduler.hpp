#pragma once

#include <atomic>
#include <memory>
#include <minsalt/io_detail/event_loop.hpp>
#include <minsalt/throttle_options.hpp>
#include <optional>
#include <random>
#include <vector>

#include "admission.hpp"
#include "io_arena.hpp"
#include "statistics.hpp"
#include "task_context.hpp"
#include "wait_graph.hpp"

namespace minsalt::io_detail {

/// The life cycle of one throttle's jobs.
///
/// An accepted job is always in exactly one state: in the fair queue, admitted, waiting with its
/// slot lent, or delayed before a retry. Whoever takes it out of a state owns it, and it leaves
/// only through finish_job(). That is why it ends exactly once.
class Scheduler final : public ThrottleNode, public std::enable_shared_from_this<Scheduler> {
 public:
  explicit Scheduler(const ThrottleOptions& options);
  static Scheduler& get_owner(const Job& job) {
    return static_cast<Scheduler&>(job.caller->throttle);
  }

  // These lock the scheduler mutex.
  void cancel(Caller& caller, bool is_timeout = false) noexcept;
  void cancel_all() noexcept;
  void set_limit(int limit);
  ThrottleStatistics get_statistics();
  /// Resumes a coroutine job at `continuation`. For the event loop.
  void resume_coroutine(Job& job, std::coroutine_handle<> continuation) noexcept;
  /// Records a failed attempt. If it is to be retried, releases the slot and returns the time for
  /// requeue_job().
  std::optional<Time> schedule_retry(Job& job, int attempt_count, Setback setback,
                                     std::uint64_t item_count = 0) noexcept;
  /// Reports the attempt of a job that is still running to the adaptive control, as a success.
  void report_success(Job& job) noexcept;
  /// Queues a delayed job. Its admission wakes `wait`, or without one starts a new attempt.
  void requeue_job(Job& job, Wait* wait) noexcept;

  std::size_t get_read_ahead() const { return read_ahead_.load(std::memory_order_relaxed); }

  // These need the scheduler mutex.
  /// The caller for the running job, or else for this thread.
  std::shared_ptr<Caller> get_direct_caller();
  bool has_space(const Caller& caller) const { return caller.pending_count < options_.queue; }
  void accept_job(Caller& caller, Job& job, TaskOptions&& options);
  bool is_cancelled() const { return is_cancelled_; }
  Statistics& get_recorder() { return statistics_; }

 private:
  // Under the scheduler mutex.
  void set_waiting(const Job& job, bool is_waiting) override;
  void lend_slot(Job& job) override;
  void reclaim_slot(Job& job) override { enqueue_job(job, FairQueue::Priority::reclaim); }
  void cancel_reclaim(Job& job) override { queue_.erase(job); }
  void force_slot(Job& job) override;
  void enqueue_job(Job& job, FairQueue::Priority priority);
  /// Admits what can start. Ends every critical section that may have admitted a job.
  void dispatch_jobs();
  void start_job(Job& job);
  void leave_pending(Caller& caller);
  void retire_job(Job& job);
  void update_time();
  static Duration run_blocking_job(Job& job, SchedulerLock& lock) noexcept;
  static void run_coroutine_job(Job& job, SchedulerLock& lock) noexcept;

  // Outside it.
  /// Retries the job or ends it. Both return with the mutex locked.
  SchedulerLock conclude_attempt(Job& job, const AttemptResult& result) noexcept;
  SchedulerLock finish_job(Job& job, const AttemptResult& result) noexcept;
  void finish_cancelled_job(Job& job) noexcept;
  static void fail_job(Job& job, std::exception_ptr error) noexcept;
  void cancel_callers(SchedulerLock lock, std::vector<std::shared_ptr<Caller>> cancelled,
                      bool is_timeout) noexcept;

  const ThrottleOptions options_;
  FairQueue queue_;
  Admission admission_;
  std::shared_ptr<IoArena> arena_ = std::make_shared<IoArena>(run_blocking_job, fail_job);
  Statistics statistics_;
  Time time_;
  bool is_cancelled_ = false;
  std::optional<Timer> timer_;
  Time timer_deadline_ = Time::max();
  std::minstd_rand jitter_generator_;
  std::vector<Wait*> satisfied_space_waits_;  // Deferred, since the graph is not reentrant.
  std::atomic<bool> allows_batching_ = false;
  std::atomic<std::size_t> read_ahead_ = 0;
};

}  // namespace minsalt::io_detail
