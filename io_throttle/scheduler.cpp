#include "scheduler.hpp"

#include <algorithm>
#include <minsalt/io_detail/attempt.hpp>
#include <minsalt/io_detail/clock.hpp>
#include <ranges>

#include "coroutine_queue.hpp"
#include "retry.hpp"
#include "waits.hpp"

namespace minsalt::io_detail {
namespace {

using Outcome = AttemptResult::Outcome;
using Priority = FairQueue::Priority;

void report_successes(Job& job, Time now, std::uint64_t item_count) {
  if (!job.key->control || item_count == 0) return;
  job.key->control->on_success(now, std::exchange(job.tag, {}),
                               (now - job.start_time) / item_count);
}

/// The delay of a job that threw Retry. A stop request ends it early.
class RetryAlarm final : Alarm {
 public:
  static void start(Job& job, Time when) {
    post([&job, when] { new RetryAlarm(job, when); });
  }

 private:
  RetryAlarm(Job& job, Time when) : job_(job) {
    job.on_stop = this;
    set(job.caller->is_stopped ? now() : when);
  }

  void notify() noexcept override {
    Job& job = job_;
    job.on_stop = nullptr;
    delete this;
    Scheduler::get_owner(job).requeue_job(job, nullptr);
  }

  Job& job_;
};

}  // namespace

Scheduler::Scheduler(const ThrottleOptions& options)
    : options_(options),
      queue_(options),
      admission_(queue_, [this](Job& job) { start_job(job); }),
      statistics_(now()),
      jitter_generator_(static_cast<std::uint32_t>(now().time_since_epoch().count())) {
  start_event_loop();
  set_limit(options.limit);
}

// Submission and admission

std::shared_ptr<Caller> Scheduler::get_direct_caller() {
  const Job* job = get_running_job();
  const void* identity = job != nullptr ? static_cast<const void*>(job) : &running_job;
  if (const auto entry = callers.find(identity); entry != callers.end()) return entry->second;
  auto caller = std::make_shared<Caller>(*this);
  caller->identity = identity;
  return caller;
}

void Scheduler::accept_job(Caller& caller, Job& job, TaskOptions&& options) {
  if (caller.jobs.empty()) callers.emplace(caller.identity, caller.shared_from_this());
  job.caller = &caller;
  job.caller_index = static_cast<std::uint32_t>(caller.jobs.size());
  caller.jobs.emplace_back(&job);
  if (const Job* parent = get_running_job()) {
    job.depth = static_cast<std::uint8_t>(std::min(parent->depth + 1, 255));
  }
  if (options_.watchdog.report) statistics_.watch_job(job, options);
  queue_.attach_key(job, options.key);
  ++caller.pending_count;
  ++statistics_.totals.queued;
  enqueue_job(job, Priority::fair);
}

void Scheduler::update_time() {
  time_ = now();
  queue_.advance_time(time_);
}

void Scheduler::enqueue_job(Job& job, Priority priority) {
  const Caller& caller = *job.caller;
  const bool is_first = caller.queued_count == 0;
  if (!queue_.is_pulled()) update_time();
  queue_.push(job, priority);
  dispatch_jobs();
  // The caller's first queued job adds an edge to the wait-for graph.
  if (is_first && caller.queued_count > 0) break_deadlocks(*this);
}

void Scheduler::dispatch_jobs() {
  queue_.forward_jobs();
  satisfy_waits(satisfied_space_waits_);
  arena_->request_threads();
  const Time deadline = queue_.get_wake_time();
  if (deadline >= timer_deadline_) return;
  timer_deadline_ = deadline;
  timer_.emplace(deadline, [weak_self = weak_from_this()] {
    const auto self = weak_self.lock();
    if (!self) return;
    const std::scoped_lock lock(scheduler_mutex);
    self->timer_deadline_ = Time::max();
    self->update_time();
    self->dispatch_jobs();
  });
}

// The body of the admission graph.
void Scheduler::start_job(Job& job) {
  if (job.has_lent_slot) {
    queue_.add_lending_threads(-job.is_blocking);
  } else {
    job.start_time = time_;
    job.is_reported = false;
    leave_pending(*job.caller);
  }
  if (job.waits != nullptr) {
    wake_wait(*job.waits);
  } else if (job.is_blocking) {
    arena_->push_job(job);
  } else {
    // Never destroyed: the destructor of a static throttle still needs it.
    static auto& coroutines = *new CoroutineQueue(run_coroutine_job);
    coroutines.push_job(job);
  }
}

void Scheduler::leave_pending(Caller& caller) {
  --statistics_.totals.queued;
  // Waking the submitter for every free entry would cost two context switches a task.
  if (--caller.pending_count > options_.queue / 2) return;
  satisfied_space_waits_.append_range(std::exchange(caller.space_waits, {}));
}

void Scheduler::set_limit(int limit) {
  constexpr int kMaxReadAhead = 1 << 17;
  const std::scoped_lock lock(scheduler_mutex);
  update_time();
  if (queue_.is_adaptive() != (limit == kAdaptive)) {
    queue_.set_adaptive(limit == kAdaptive);
    for (const auto& caller : callers | std::views::values) {
      for (const Ref<Job>& job : caller->jobs) job->tag = {};
    }
  }
  admission_.set_limit(limit == kAdaptive ? options_.adaptive_ceiling : limit);
  arena_->raise_limit(admission_.get_limit());
  read_ahead_ =
      options_.queue + static_cast<std::size_t>(std::min(admission_.get_limit(), kMaxReadAhead));
  allows_batching_ = false;
  dispatch_jobs();
}

// Lending

void Scheduler::set_waiting(const Job& job, bool is_waiting) {
  if (!job.is_blocking) return;
  arena_->add_blocked_threads(is_waiting ? 1 : -1);
  if (is_waiting) arena_->request_threads();
}

void Scheduler::lend_slot(Job& job) {
  job.has_lent_slot = true;
  queue_.add_lending_threads(job.is_blocking);
  update_time();
  admission_.release_slot(job);
  dispatch_jobs();
}

void Scheduler::force_slot(Job& job) {
  job.has_lent_slot = false;
  queue_.add_lending_threads(-job.is_blocking);
  admission_.force_slot(job);
}

// Execution

Duration Scheduler::run_blocking_job(Job& job, SchedulerLock& lock) noexcept {
  Scheduler& self = get_owner(job);
  self.allows_batching_.store(self.admission_.allows_batching(job), std::memory_order_relaxed);
  const Time start_time = self.time_;
  lock.unlock();
  lock = self.conclude_attempt(job, *run_attempt(job, nullptr, self.allows_batching_));
  return self.time_ - start_time;
}

void Scheduler::run_coroutine_job(Job& job, SchedulerLock& lock) noexcept {
  Scheduler& self = get_owner(job);
  lock.unlock();
  const auto result = run_attempt(job, nullptr, self.allows_batching_);
  lock = result ? self.conclude_attempt(job, *result) : SchedulerLock(scheduler_mutex);
}

void Scheduler::resume_coroutine(Job& job, std::coroutine_handle<> continuation) noexcept {
  if (const auto result = run_attempt(job, continuation, allows_batching_)) {
    conclude_attempt(job, *result);
  }
}

// Completion and retries

SchedulerLock Scheduler::conclude_attempt(Job& job, const AttemptResult& result) noexcept {
  if (result.setback) {
    const int attempt_count = job.is_repeatable ? job.attempt_count : kNoLimit;
    const auto retry_time =
        schedule_retry(job, attempt_count, *result.setback, result.item_count.value_or(0));
    if (retry_time) {
      job.error = nullptr;
      SchedulerLock lock(scheduler_mutex);
      RetryAlarm::start(job, *retry_time);
      return lock;
    }
  }
  return finish_job(job, result);
}

std::optional<Time> Scheduler::schedule_retry(Job& job, int attempt_count, Setback setback,
                                              std::uint64_t item_count) noexcept {
  const std::scoped_lock lock(scheduler_mutex);
  update_time();
  ++statistics_.totals.failed_attempts;
  statistics_.totals.refusals += setback.overloaded;
  attempt_count = count_failed_attempt(job, attempt_count, setback, options_.retry,
                                       job.key->control.get(), time_);
  queue_.pause_key(*job.key, setback.wait);
  const auto delay = get_retry_delay(options_.retry, attempt_count, setback,
                                     std::uniform_real_distribution()(jitter_generator_));
  if (delay) {
    statistics_.record_successes(time_, job, item_count);
    ++statistics_.totals.retries;
    ++statistics_.totals.queued;
    ++job.caller->pending_count;
    admission_.release_slot(job);
  }
  dispatch_jobs();
  return delay.transform([&](Duration length) { return after(length, time_); });
}

void Scheduler::requeue_job(Job& job, Wait* wait) noexcept {
  SchedulerLock lock(scheduler_mutex);
  if (wait != nullptr) {
    wait->waiting_job = &job;
    wait->is_satisfied = true;
    job.waits = wait;
  }
  if (!job.caller->is_stopped) {
    enqueue_job(job, Priority::retry);
    return;
  }
  leave_pending(*job.caller);
  satisfy_waits(satisfied_space_waits_);
  lock.unlock();
  finish_cancelled_job(job);
}

void Scheduler::report_success(Job& job) noexcept {
  const std::scoped_lock lock(scheduler_mutex);
  update_time();
  report_successes(job, time_, 1);
  queue_.update_eligibility(*job.key);
  dispatch_jobs();
}

void report_attempt_success() noexcept {
  if (Job* job = get_running_job()) Scheduler::get_owner(*job).report_success(*job);
}

SchedulerLock Scheduler::finish_job(Job& job, const AttemptResult& result) noexcept {
  Caller& caller = *job.caller;
  if (result.outcome == Outcome::failed && caller.is_group) {
    if (const std::scoped_lock lock(scheduler_mutex);
        caller.errors.empty() || caller.error_policy == Errors::all) {
      caller.errors.push_back(job.error);
    }
    // Before the slot is released, so that no sibling starts in it.
    if (caller.sibling_policy == Siblings::cancel) cancel(caller);
  }
  // These destructors are user code. If they wait, they do so as a part of the job.
  Job* const outer_job = get_running_job();
  if (result.has_run) running_job.store(&job, std::memory_order_release);
  job.destroy_callable();
  const bool is_abandoned = job.status == State::Status::abandoned;
  if (is_abandoned) job.clear_result();
  running_job.store(outer_job, std::memory_order_release);

  SchedulerLock lock(scheduler_mutex);
  update_time();
  const bool has_succeeded = result.outcome == Outcome::succeeded;
  const std::uint64_t item_count = result.item_count.value_or(has_succeeded);
  statistics_.record_successes(time_, job, item_count);
  statistics_.totals.failed += result.outcome == Outcome::failed;
  statistics_.totals.cancelled += result.outcome == Outcome::cancelled;
  if (has_succeeded) report_successes(job, time_, item_count);
  // A waiter that lent its slot is queued first, so that it gets this job's slot.
  const State::Status status = publish_result(job);
  const bool needs_delivery =
      status == State::Status::chained || (status == State::Status::abandoned && !is_abandoned);
  admission_.release_slot(job);
  const int callback_thread_count = needs_delivery && job.is_blocking && result.has_run;
  arena_->add_callback_threads(callback_thread_count);
  dispatch_jobs();
  if (needs_delivery) {
    lock.unlock();
    deliver_result(job, status);
    lock.lock();
    arena_->add_callback_threads(-callback_thread_count);
  }
  retire_job(job);
  return lock;
}

void Scheduler::retire_job(Job& job) {
  Caller& caller = *std::exchange(job.caller, nullptr);
  queue_.detach_key(job);
  statistics_.unwatch_job(job);
  caller.jobs.back()->caller_index = job.caller_index;
  std::swap(caller.jobs[job.caller_index], caller.jobs.back());
  caller.jobs.pop_back();
  if (!caller.jobs.empty()) return;
  const auto idle_caller = callers.extract(caller.identity);
  satisfy_waits(caller.idle_waits);
  if (callers.empty()) satisfy_waits(idle_waits);
}

void Scheduler::fail_job(Job& job, std::exception_ptr error) noexcept {
  job.error = std::move(error);
  get_owner(job).finish_job(job, {.outcome = Outcome::failed});
}

// Cancellation

void Scheduler::cancel(Caller& caller, bool is_timeout) noexcept {
  cancel_callers(SchedulerLock(scheduler_mutex), {caller.shared_from_this()}, is_timeout);
}

void Scheduler::cancel_all() noexcept {
  SchedulerLock lock(scheduler_mutex);
  is_cancelled_ = true;
  std::vector cancelled(std::from_range, callers | std::views::values);
  cancel_callers(std::move(lock), std::move(cancelled), false);
}

void Scheduler::cancel_callers(SchedulerLock lock, std::vector<std::shared_ptr<Caller>> cancelled,
                               bool is_timeout) noexcept {
  const auto self = shared_from_this();  // The owner may be destroyed once the last job has ended.
  std::vector<Job*> dropped_jobs;
  std::vector<Ref<Job>> started_jobs;
  std::erase_if(cancelled, [](auto& caller) { return caller->is_stopped.exchange(true); });
  for (const auto& caller : cancelled) {
    caller->is_timed_out = is_timeout;
    for (const Ref<Job>& job : caller->jobs) {
      if (job->is_ready()) continue;
      caller->is_incomplete = true;
      if (job->queue_order != 0 && !job->has_lent_slot) {
        queue_.erase(*job);
        dropped_jobs.push_back(job.get());
      } else {
        started_jobs.push_back(job);
      }
    }
  }
  for (const Job* job : dropped_jobs) leave_pending(*job->caller);
  for (const auto& caller : cancelled) {
    satisfied_space_waits_.append_range(std::exchange(caller->space_waits, {}));
  }
  satisfy_waits(satisfied_space_waits_);
  lock.unlock();
  for (const auto& caller : cancelled) caller->stop_source.request_stop();
  for (Job* job : dropped_jobs) finish_cancelled_job(*job);
  if (started_jobs.empty()) return;
  post([jobs = std::move(started_jobs)] {
    for (const Ref<Job>& job : jobs) {
      if (Listener* listener = std::exchange(job->on_stop, nullptr)) listener->notify();
    }
  });
}

void Scheduler::finish_cancelled_job(Job& job) noexcept {
  if (const std::scoped_lock lock(scheduler_mutex); job.waits != nullptr) {
    std::exchange(job.waits, nullptr)->wake();  // It resumes without a slot, only to unwind.
    return;
  }
  job.error = std::make_exception_ptr(Cancelled());
  finish_job(job, {.outcome = Outcome::cancelled});
}

ThrottleStatistics Scheduler::get_statistics() {
  const std::scoped_lock lock(scheduler_mutex);
  ThrottleStatistics snapshot = statistics_.get_snapshot(now());
  snapshot.limit = queue_.is_adaptive() ? queue_.sum_adaptive_limits() : admission_.get_limit();
  snapshot.in_flight = admission_.get_in_flight();
  return snapshot;
}

}  // namespace minsalt::io_detail
