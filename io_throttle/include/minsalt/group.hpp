// Fan-out: independent calls that start at once and are joined together.
#pragma once

#include <chrono>
#include <exception>
#include <memory>
#include <minsalt/future.hpp>
#include <minsalt/io_detail/job.hpp>
#include <minsalt/task.hpp>
#include <optional>
#include <stop_token>
#include <tuple>
#include <utility>

namespace [[gnu::visibility("default")]] minsalt {

class Throttle;

/// What wait() throws: the first error itself, or a GroupError with all of them.
enum class Errors { first, all };

/// What an error does to the other tasks. Either way they are joined.
enum class Siblings { cancel, await };

struct GroupOptions {
  Errors errors = Errors::first;
  Siblings siblings = Siblings::cancel;
  /// The group is cancelled at the earlier of these. The time-out counts from its construction.
  std::optional<Timeout> timeout{};
  std::optional<std::chrono::steady_clock::time_point> deadline{};
  /// Cancels the group. So does the cancellation of the task in which the group was made.
  std::stop_token stop{};
};

/// Tasks that end together: none outlives the group. Any thread may call its members, and its own
/// tasks may start more.
class Group {
 public:
  /// Starts each task at once. Throws std::logic_error in a Task, which uses with_group().
  explicit Group(const GroupOptions& options = {});
  /// Starts them through `throttle`, as one of its callers.
  explicit Group(Throttle& throttle, const GroupOptions& options = {});
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  /// Joins the tasks. While an exception leaves the scope, it cancels them first.
  ~Group();

  /// Starts `work`. Blocks while the group's queue in the throttle is full. In a cancelled group
  /// the work never runs, and its future throws Cancelled.
  template <Work F>
  Future<ResultOf<F>> start(F work, TaskOptions options = {}) {
    return *try_start(std::move(work), io_detail::Duration::max(), std::move(options));
  }

  /// The same, but drops the work and returns nothing if the queue stays full for `timeout`.
  template <Work F>
  [[nodiscard]] std::optional<Future<ResultOf<F>>> try_start(F work, Timeout timeout = {},
                                                             TaskOptions options = {}) {
    return io_detail::submit(*scheduler_, caller_.get(), std::move(work), std::move(options),
                             timeout);
  }

  /// Blocks until every task has ended. Then throws their error if there was one, or else TimedOut
  /// or Cancelled if a task was cut short. Throws std::logic_error in one of the group's own tasks.
  void wait();

  /// Drops the queued tasks, and asks the running ones to stop.
  void cancel() noexcept;

  /// Is stopped once the group is cancelled.
  std::stop_token stop_token() const;

 private:
  template <class F>
  friend Task<ResultOf<std::invoke_result_t<F&, Group&>>> with_group(F, GroupOptions, Throttle*);

  struct Triggers;
  Group(Throttle* throttle, const GroupOptions& options);

  std::shared_ptr<io_detail::Scheduler> scheduler_;
  std::shared_ptr<io_detail::Caller> caller_;
  std::unique_ptr<Triggers> triggers_;
  int exceptions_ = std::uncaught_exceptions();
};

/// Runs the calls at once, and returns their results as a tuple, with std::monostate for void.
/// Throws as Group::wait() does.
template <Work... F>
auto fan_out(const GroupOptions& options, F... work) {
  Group group(options);
  std::tuple futures{group.start(std::move(work))...};
  group.wait();
  return std::apply(
      [](auto&... future) {
        return std::tuple<io_detail::Storable<ResultOf<F>>...>{
            io_detail::invoke_storable([&] { return future.get(); })...};
      },
      futures);
}

template <Work... F>
auto fan_out(F... work) {
  return fan_out(GroupOptions{}, std::move(work)...);
}

// GCC warns of every coroutine in a header whose frame holds a user's lambda.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif

/// A group inside a Task, where no destructor can wait. Runs `body(Group&)`, which returns a Task,
/// then joins the group without blocking, and yields the body's result. If the body throws, the
/// group is cancelled first. The group's tasks must not refer to the body's own variables.
template <class F>
Task<ResultOf<std::invoke_result_t<F&, Group&>>> with_group(F body, GroupOptions options,
                                                            Throttle* throttle) {
  using Result = ResultOf<std::invoke_result_t<F&, Group&>>;
  Group group(throttle, options);
  io_detail::Value<Result> value;
  std::exception_ptr error;
  bool cancelled = false;
  try {
    if constexpr (std::is_void_v<Result>) {
      co_await body(group);
    } else {
      value.emplace(co_await body(group));
    }
  } catch (const Cancelled&) {
    cancelled = true;
    error = std::current_exception();
  } catch (...) {
    error = std::current_exception();
  }
  if (error) group.cancel();
  co_await io_detail::CoroutineWait({.idle_caller = group.caller_.get()});
  // When the body only saw a cancelled task, the group knows the cause.
  if (!error || cancelled) group.wait();
  co_return io_detail::take<Result>(error, value);
}

template <class F>
auto with_group(F body, GroupOptions options = {}) {
  return with_group(std::move(body), std::move(options), nullptr);
}

template <class F>
auto with_group(Throttle& throttle, F body, GroupOptions options = {}) {
  return with_group(std::move(body), std::move(options), &throttle);
}

/// For a Task: `co_await on_thread(work)` runs `work` on an I/O thread, and yields its result.
template <Work F>
Task<ResultOf<F>> on_thread(F work) {
  return with_group([work = std::move(work)](Group& group) mutable -> Task<ResultOf<F>> {
    co_return co_await group.start(std::move(work));
  });
}

#pragma GCC diagnostic pop

}  // namespace minsalt
