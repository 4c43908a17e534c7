// A task as the scheduler sees it, and how a user's callable becomes one.
#pragma once

#include "minsalt/io_detail/require_cxx20.hpp"
// These follow it, since <coroutine> has its own #error.
#include <coroutine>
#include <cstdint>
#include <memory>
#include <minsalt/future.hpp>
#include <minsalt/task.hpp>
#include <optional>
#include <stop_token>
#include <string>
#include <type_traits>

namespace [[gnu::visibility("default")]] minsalt {

struct TaskOptions {
  /// Tasks with the same key, such as a host, share the throttle's limit per key. Empty: no key.
  std::string key{};
  /// What the watchdog calls the task.
  std::string name{};
};

namespace io_detail {

/// The state of a key's adaptive control at the start of an attempt.
struct AttemptTag {
  std::uint32_t sequence = 0;
  std::uint16_t in_flight = 0;  // 0: the attempt is not under adaptive control.
  std::uint8_t trial = 0;
  bool is_sampled : 1 = false;
  bool is_probe : 1 = false;
  bool is_canary : 1 = false;
};

// A suspended coroutine costs this object, its frame and a timer, so the fields are packed.
class Job : public State {
 public:
  Job& get_producer() noexcept final { return *this; }
  /// Runs one attempt. A coroutine job only creates its coroutine, and sets `coroutine`.
  virtual void begin_attempt() = 0;
  /// Takes the result of the coroutine, which has ended. Throws its exception.
  virtual void collect_result() {}
  /// Destroys the callable, so that nothing of the task outlives its group.
  virtual void destroy_callable() noexcept = 0;

  bool is_blocking = true;
  bool is_repeatable = true;
  /// Set at admission: the key is paused for longer than the retry policy waits, or is down.
  bool is_rejected = false;

  // Accessed only by the thread that runs the job.
  std::coroutine_handle<> coroutine;
  Listener* on_stop = nullptr;

  // Guarded by the scheduler mutex.
  Caller* caller = nullptr;  // Null once the job is retired.
  Key* key = nullptr;
  Wait* waits = nullptr;  // A linked list: oneTBB workers can wait on behalf of a job.
  Time start_time;
  std::uint64_t queue_order = 0;  // 0 while the job is not in the fair queue.
  std::uint32_t caller_index = 0;
  AttemptTag tag;
  std::uint32_t first_failure_success_count = 0;  // Of its key's control, at its first failure.
  std::uint16_t attempt_count = 0;
  std::uint8_t depth = 0;  // The number of enclosing tasks, saturated.
  std::uint8_t exempt_attempt_count = 0;
  bool holds_slot : 1 = false;
  bool has_lent_slot : 1 = false;
  bool is_reported : 1 = false;  // By the watchdog.
};

template <class F>
decltype(auto) invoke_task(F& function) {
  if constexpr (std::invocable<F&, std::stop_token>) {
    return function(current_stop_token());
  } else {
    return function();
  }
}

template <class F, class T>
class BlockingJob final : public Job {
 public:
  using Result = T;
  explicit BlockingJob(F function) : function_(std::move(function)) {}
  void begin_attempt() override { value.emplace(invoke_storable(invoke_task<F>, *function_)); }
  void destroy_callable() noexcept override { function_.reset(); }
  Value<T> value;

 private:
  void clear_result() noexcept override {
    error = nullptr;
    value.reset();
  }

  std::optional<F> function_;
};

template <class F, class T>
class CoroutineJob final : public Job {
 public:
  using Result = T;
  explicit CoroutineJob(F function) : function_(std::move(function)) {
    is_blocking = false;
    is_repeatable = !std::same_as<F, Task<T>>;
  }
  void begin_attempt() override {
    if constexpr (std::same_as<F, Task<T>>) {
      coroutine = std::exchange(function_->coroutine_, nullptr);
    } else {
      Task<T> task = invoke_task(*function_);
      coroutine = std::exchange(task.coroutine_, nullptr);
    }
  }
  void collect_result() override {
    auto& promise =
        std::coroutine_handle<Promise<T>>::from_address(std::exchange(coroutine, nullptr).address())
            .promise();
    const Task<T> owner(promise);
    value.emplace(invoke_storable(take<T>, promise.error, promise.value));
  }
  void destroy_callable() noexcept override { function_.reset(); }
  Value<T> value;

 private:
  void clear_result() noexcept override {
    error = nullptr;
    value.reset();
  }

  std::optional<F> function_;
};

template <class F, class Returned>
struct JobReturning : std::type_identity<BlockingJob<F, Returned>> {};
template <class F, class T>
struct JobReturning<F, Task<T>> : std::type_identity<CoroutineJob<F, T>> {};

template <class F>
struct JobOf : JobReturning<F, std::remove_cvref_t<decltype(invoke_task(std::declval<F&>()))>> {};
template <class T>
struct JobOf<Task<T>> : JobReturning<Task<T>, Task<T>> {};

template <class F>
inline constexpr bool kIsTask = false;
template <class T>
inline constexpr bool kIsTask<Task<T>> = true;

}  // namespace io_detail

/// What a group or a throttle runs: a callable that takes nothing or a std::stop_token, or a Task.
/// A callable that returns a Task runs on the event loop; any other gets a thread, and may block.
template <class F>
concept Work = std::move_constructible<F> &&
               (std::invocable<F&> || std::invocable<F&, std::stop_token> || io_detail::kIsTask<F>);

/// The type of the value that the work yields.
template <Work F>
using ResultOf = io_detail::JobOf<F>::type::Result;

namespace io_detail {

/// Queues the job for `group`, or for the calling thread or task if that is null. False if that
/// queue stayed full for `timeout`.
bool submit(Scheduler& scheduler, Caller* group, Job& job, TaskOptions&& options, Duration timeout);

template <Work F>
std::optional<Future<ResultOf<F>>> submit(Scheduler& scheduler, Caller* group, F work,
                                          TaskOptions&& options, Duration timeout) {
  auto* job = new JobOf<F>::type(std::move(work));
  Future<ResultOf<F>> result(*job, job->value);
  if (!submit(scheduler, group, *job, std::move(options), timeout)) return std::nullopt;
  return result;
}

}  // namespace io_detail
}  // namespace minsalt
