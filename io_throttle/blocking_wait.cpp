#include "blocking_wait.hpp"

#include <condition_variable>
#include <minsalt/io_detail/clock.hpp>
#include <minsalt/io_detail/ordered_map.hpp>
#include <stdexcept>

#include "io_threads.hpp"
#include "scheduler.hpp"
#include "waits.hpp"

namespace minsalt::io_detail {
namespace {

// A task lends its slot while it waits for queue space, and the task that gets the slot may wait
// for space too. So from this many waiters, the throttle's own tasks overfill the queue.
constexpr std::size_t kMaxSpaceWaits = 64;

class ThreadWait final : public Wait {
 public:
  using Wait::Wait;

  void wake() noexcept override {
    is_woken_ = true;
    condition_.notify_one();
  }

  /// False if `deadline` passed first.
  bool sleep_until(SchedulerLock& lock, Time deadline) {
    const auto is_woken = [&] { return is_woken_; };
    if (deadline != Time::max()) return condition_.wait_until(lock, deadline, is_woken);
    condition_.wait(lock, is_woken);
    return true;
  }

 private:
  std::condition_variable_any condition_;
  bool is_woken_ = false;
};

Job* find_enclosing_job() {
  Job* job = get_running_job();
  return job != nullptr ? job : find_job_of_tbb_task();
}

Time get_deadline(Duration timeout) { return after(timeout, std::chrono::steady_clock::now()); }

/// False if `deadline` passed first.
bool wait_until(SchedulerLock& lock, const WaitTarget& target, Time deadline) {
  ThreadWait wait(target);
  wait.waiting_job = find_enclosing_job();
  if (!begin_wait(wait) || wait.sleep_until(lock, deadline)) return true;
  cancel_wait(wait);
  return false;
}

bool must_overfill(const Caller& caller) {
  const Job* job = get_running_job();
  return !may_block() || (job != nullptr && &job->caller->throttle == &caller.throttle &&
                          caller.space_waits.size() >= kMaxSpaceWaits);
}

}  // namespace

void wait_blocking(const WaitTarget& target, Duration timeout) {
  SchedulerLock lock(scheduler_mutex);
  if (is_reached(target)) return;
  if (!may_block()) {
    throw std::logic_error("a Task or a callback must not block; a Task can co_await the result");
  }
  wait_until(lock, target, get_deadline(timeout));
}

bool State::wait(Duration timeout) {
  if (!is_ready() && timeout > Duration::zero()) wait_blocking({.state = this}, timeout);
  return is_ready();
}

bool is_within_task() { return find_enclosing_job() != nullptr; }

bool submit(Scheduler& scheduler, Caller* group, Job& job, TaskOptions&& options,
            Duration timeout) {
  SchedulerLock lock(scheduler_mutex);
  std::optional<Time> deadline;
  while (true) {
    const auto direct_caller = group != nullptr ? nullptr : scheduler.get_direct_caller();
    Caller& caller = group != nullptr ? *group : *direct_caller;
    if (scheduler.is_cancelled() || caller.is_stopped) {
      caller.is_incomplete = true;
      ++scheduler.get_recorder().totals.cancelled;
      break;
    }
    if (scheduler.has_space(caller) || (timeout == Duration::max() && must_overfill(caller))) {
      scheduler.accept_job(caller, job, std::move(options));
      return true;
    }
    if (timeout <= Duration::zero() || !may_block()) return false;
    if (!deadline) deadline = get_deadline(timeout);
    if (!wait_until(lock, {.full_caller = &caller}, *deadline)) timeout = {};
  }
  lock.unlock();
  if (group != nullptr) scheduler.cancel(*group);
  job.destroy_callable();
  job.error = std::make_exception_ptr(Cancelled());
  job.status = State::Status::ready;
  return true;
}

std::size_t get_read_ahead(const Scheduler& scheduler) noexcept {
  return scheduler.get_read_ahead();
}

}  // namespace minsalt::io_detail
