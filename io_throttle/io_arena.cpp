#include "io_arena.hpp"

#include <algorithm>
#include <bit>
#include <minsalt/io_detail/clock.hpp>
#include <minsalt/throttle_options.hpp>
#include <system_error>

#include "io_threads.hpp"

namespace minsalt::io_detail {
namespace {

constexpr int kMaxSpareSlots = 2 * kMaxIoThreads;
constexpr int kMaxInitialSlots = 16;
constexpr int kMaxStartingThreads = 2;

/// Calls `function` in a slot of `io_arena`. That arena has no workers, so the thread also enters a
/// compute arena of its own, in which a job's parallel algorithms get all workers and meet no other
/// job's tasks. It keeps the I/O slot meanwhile.
void execute_in_slot(tbb::task_arena& io_arena, auto function) {
  thread_local tbb::task_arena compute_arena;
  io_arena.execute([&] { compute_arena.execute(function); });
}

}  // namespace

void IoArena::raise_limit(int limit) { limit_ = std::clamp(limit, limit_, kMaxIoThreads); }

void IoArena::push_job(Job& job) {
  // Nested jobs first, so that a recursion without a limit does not need a thread for each node.
  job.depth > 0 ? ready_jobs_.push_front(&job) : ready_jobs_.push_back(&job);
}

// Each thread that takes its first job requests the next thread, and a thread that ends a job takes
// another. So slow jobs soon have a thread each, while quick ones share a few.
void IoArena::request_threads() {
  if (ready_jobs_.empty()) return;
  if (mean_job_time_ < kQuickJobTime && has_active_thread()) {
    schedule_stall_check();
    return;
  }
  try {
    while (starting_thread_count_ < kMaxStartingThreads &&
           std::cmp_less(starting_thread_count_, ready_jobs_.size())) {
      if (!reserve_slot()) {
        if (has_active_thread()) return;
        throw std::system_error(std::make_error_code(std::errc::resource_unavailable_try_again),
                                "cannot start a thread: over 4096 blocking tasks wait for tasks");
      }
      start_thread();
    }
  } catch (const std::system_error&) {
    if (has_active_thread()) return;
    post([fail_job = fail_job_, error = std::current_exception(),
          jobs = std::exchange(ready_jobs_, {})] {
      for (Job* job : jobs) fail_job(*job, error);
    });
  }
}

bool IoArena::reserve_slot() {
  const int slot_count = arena_ ? arena_->max_concurrency() : 0;
  if (thread_count_ < slot_count) return true;
  // Rounded up, so that a growing number of waiters replaces the arena only a few times.
  const auto spare_count = static_cast<unsigned>(blocked_thread_count_ + callback_thread_count_);
  const int max_slot_count =
      limit_ +
      std::min(spare_count > 0 ? static_cast<int>(std::bit_ceil(spare_count)) : 0, kMaxSpareSlots);
  if (slot_count >= max_slot_count) return false;
  const int new_slot_count = std::min(std::max(2 * slot_count, kMaxInitialSlots), max_slot_count);
  arena_ = std::make_shared<tbb::task_arena>(new_slot_count, new_slot_count);
  return true;
}

void IoArena::start_thread() {
  run_on_io_thread([self = shared_from_this(), arena = arena_] {
    execute_in_slot(*arena, [&] { self->run_jobs(); });
    const std::scoped_lock lock(scheduler_mutex);
    --self->thread_count_;
    self->request_threads();  // For a job that arrived while this thread left its slot.
  });
  ++thread_count_;
  ++starting_thread_count_;
}

void IoArena::run_jobs() noexcept {
  SchedulerLock lock(scheduler_mutex);
  --starting_thread_count_;
  while (!ready_jobs_.empty()) {
    Job& job = *ready_jobs_.front();
    ready_jobs_.pop_front();
    ++taken_job_count_;
    request_threads();
    const Duration job_time = run_job_(job, lock);
    mean_job_time_ += (std::min(job_time, kSlowJobTime) - mean_job_time_) / 32;
  }
}

void IoArena::schedule_stall_check() {
  if (stall_timer_) return;
  stall_timer_.emplace(
      after(kStallCheckInterval), [self = shared_from_this(), previous_count = taken_job_count_] {
        const std::scoped_lock lock(scheduler_mutex);
        self->stall_timer_.reset();
        if (self->taken_job_count_ == previous_count && !self->ready_jobs_.empty()) {
          self->mean_job_time_ = kSlowJobTime;
        }
        self->request_threads();
      });
}

}  // namespace minsalt::io_detail
