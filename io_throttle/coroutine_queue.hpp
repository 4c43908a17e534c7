#pragma once

#include <deque>
#include <minsalt/io_detail/event_loop.hpp>

#include "scheduler_mutex.hpp"

namespace minsalt::io_detail {

/// Admitted coroutine jobs on their way to the event loop. One handler starts a batch of them,
/// which costs less than a handler for each. Needs the scheduler mutex, and is never destroyed.
class CoroutineQueue {
 public:
  /// Starts the job, with the lock released meanwhile.
  using RunJob = void (*)(Job&, SchedulerLock&);

  explicit CoroutineQueue(RunJob run_job) : run_job_(run_job) {}

  void push_job(Job& job) {
    if (!std::exchange(is_posted_, true)) post([this] { run_batch(); });
    jobs_.push_back(&job);
  }

 private:
  // A batch includes this many jobs that arrive during it. Then sockets and timers get their turn.
  static constexpr std::size_t kMaxLateJobs = 64;

  void run_batch() {
    SchedulerLock lock(scheduler_mutex);
    for (std::size_t count = jobs_.size() + kMaxLateJobs; count > 0 && !jobs_.empty(); --count) {
      Job& job = *jobs_.front();
      jobs_.pop_front();
      run_job_(job, lock);
    }
    is_posted_ = !jobs_.empty();
    if (is_posted_) post([this] { run_batch(); });
  }

  RunJob run_job_;
  std::deque<Job*> jobs_;
  bool is_posted_ = false;
};

}  // namespace minsalt::io_detail
