#include "task_context.hpp"

#include <format>
#include <minsalt/io_detail/bulk.hpp>
#include <minsalt/io_detail/clock.hpp>
#include <minsalt/io_detail/event_loop.hpp>

#include "caller.hpp"
#include "fair_queue.hpp"
#include "scheduler_mutex.hpp"

namespace minsalt {
namespace io_detail {
namespace {

// Long enough that queueing a slice costs a few percent of it, and too short to delay other
// callers.
constexpr std::chrono::microseconds kSliceDuration{100};

struct ThreadContext {
  bool is_in_callback = false;
  bool is_exiting = false;
  const std::atomic<bool>* allows_batching = nullptr;
  std::optional<std::uint64_t> slice_item_count;
};
constinit thread_local ThreadContext context;

// exit() destroys the calling thread's thread_local objects before any static one.
void watch_for_exit() {
  struct ExitDetector {
    ~ExitDetector() { context.is_exiting = get_running_job() != nullptr || context.is_in_callback; }
  };
  thread_local const ExitDetector detector;
}

void begin_attempt(Job& job) {
  if (job.caller->is_stopped) throw Cancelled();
  if (job.is_rejected) {
    const std::scoped_lock lock(scheduler_mutex);
    throw std::runtime_error("not started: " + job.key->rejection_reason);
  }
  job.begin_attempt();
}

}  // namespace

bool may_block() noexcept { return !context.is_in_callback && !on_event_loop(); }

bool is_exiting() noexcept { return context.is_exiting; }

void leak_at_exit(std::shared_ptr<void> object) {
  static auto& objects = *new std::vector<std::shared_ptr<void>>;
  objects.push_back(std::move(object));
}

std::optional<AttemptResult> run_attempt(Job& job, std::coroutine_handle<> continuation,
                                         const std::atomic<bool>& allows_batching) noexcept {
  using enum AttemptResult::Outcome;
  watch_for_exit();
  AttemptResult result;
  Job* const outer_job = get_running_job();
  running_job.store(&job, std::memory_order_release);
  context.allows_batching = &allows_batching;
  try {
    if (!continuation) begin_attempt(job);
    if (!job.is_blocking) {
      (continuation ? continuation : job.coroutine).resume();
      if (job.coroutine.done()) job.collect_result();
    }
  } catch (const Retry& retry) {
    result = {.outcome = failed, .setback = retry.setback()};
    job.error = std::make_exception_ptr(std::runtime_error(
        std::format("{} (gave up after attempt {})", retry.what(), ++job.attempt_count)));
  } catch (const Cancelled&) {
    // Without a stop request, it is the timeout of one of the task's own groups, which is an error.
    result.outcome = job.caller->is_stopped ? cancelled : failed;
    job.error = std::current_exception();
  } catch (...) {
    result.outcome = failed;
    job.error = std::current_exception();
  }
  running_job.store(outer_job, std::memory_order_release);
  if (job.coroutine) return std::nullopt;
  result.has_run = true;
  result.item_count = std::exchange(context.slice_item_count, std::nullopt);
  return result;
}

void run_callback(Continuation& continuation) noexcept {
  watch_for_exit();
  const bool was_in_callback = std::exchange(context.is_in_callback, true);
  continuation.run();
  context.is_in_callback = was_in_callback;
}

void begin_slice() noexcept { context.slice_item_count = 0; }

bool extend_slice() noexcept {
  Job& job = *get_running_job();
  ++*context.slice_item_count;
  job.attempt_count = 0;
  job.exempt_attempt_count = 0;
  return context.allows_batching->load(std::memory_order_relaxed) && !job.caller->is_stopped &&
         now() - job.start_time < kSliceDuration;
}

}  // namespace io_detail

std::stop_token current_stop_token() {
  const io_detail::Job* job = io_detail::get_running_job();
  return job != nullptr ? job->caller->stop_source.get_token() : std::stop_token();
}

}  // namespace minsalt
