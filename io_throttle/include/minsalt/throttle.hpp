// A limit on how many calls are in flight, which has nothing to do with the number of cores.
#pragma once

#include <chrono>
#include <memory>
#include <minsalt/group.hpp>
#include <minsalt/io_detail/bulk.hpp>
#include <minsalt/io_detail/ordered_map.hpp>
#include <minsalt/throttle_options.hpp>
#include <optional>
#include <ranges>
#include <utility>

namespace [[gnu::visibility("default")]] minsalt {

/// What for_each() and map() call with each item of the range `R`. It returns a value or a Task.
template <class F, class R>
concept ItemFunction = io_detail::kIsCallableWith<F, io_detail::ItemReference<R>>;

/// Runs tasks, no more at once than its limit. Any thread may call its members.
///
/// Each Group, and each thread or task that submits directly, is a caller with a bounded queue of
/// its own, and callers take turns. A task whose wait depends on other tasks of its throttle lends
/// its slot meanwhile, so nested use does not deadlock.
class Throttle {
 public:
  /// Throws std::invalid_argument for an option out of range, and std::system_error if the event
  /// loop or the watchdog gets no thread. Its destructor blocks, so a Task cannot own one.
  explicit Throttle(ThrottleOptions options = {});
  explicit Throttle(int limit) : Throttle(ThrottleOptions{.limit = limit}) {}
  Throttle(const Throttle&) = delete;
  Throttle& operator=(const Throttle&) = delete;
  /// Drains. While an exception leaves the scope, it cancels first.
  ~Throttle();

  /// Queues `work`, whose exception goes to its future and nowhere else. If the caller's queue is
  /// full, blocks until half of it is free; a Task or a callback cannot block, and overfills it.
  template <Work F>
  Future<ResultOf<F>> submit(F work, TaskOptions options = {}) {
    return *try_submit(std::move(work), io_detail::Duration::max(), std::move(options));
  }

  /// The same, but drops the work and returns nothing if the queue stays full for `timeout`.
  template <Work F>
  [[nodiscard]] std::optional<Future<ResultOf<F>>> try_submit(F work, Timeout timeout = {},
                                                              TaskOptions options = {}) {
    return io_detail::submit(*scheduler_, nullptr, std::move(work), std::move(options), timeout);
  }

  /// Calls `function(item)` for every item, as one Group, and throws as its wait() does. Reads
  /// the range only as fast as the queue empties; one with random access is read by the tasks.
  template <std::ranges::input_range R, ItemFunction<R> F>
  void for_each(R&& items, F function, const GroupOptions& options = {}) {
    std::atomic<std::size_t> next = 0;
    Group group(*this, options);
    if constexpr (std::ranges::random_access_range<R> && std::ranges::sized_range<R> &&
                  !io_detail::kIsTask<std::invoke_result_t<io_detail::BoundItem<R, F>&>>) {
      io_detail::run_slices(group, next, items, function);
    } else {
      io_detail::run_each(group, items, function);
    }
  }

  /// A single-pass view of the ready future of `function(item)` for every item, in the order of the
  /// input. It reads ahead by at most the limit, or the adaptive ceiling, plus the queue. Dropping
  /// it cancels and joins the rest.
  template <std::ranges::viewable_range R, ItemFunction<R> F>
  [[nodiscard]] auto map(R&& items, F function) {
    return io_detail::OrderedMap(*this, *scheduler_, std::views::all(std::forward<R>(items)),
                                 std::move(function));
  }

  /// Takes effect at once. Tasks beyond a lower limit finish, and none starts until there is room.
  void set_limit(int limit);

  ThrottleStatistics statistics() const;

  /// Blocks until no task is left. Throws std::logic_error in one of the throttle's own tasks.
  void drain();

  /// Cancels every caller, for good: queued and later tasks end as Cancelled without running, and
  /// running ones are asked to stop.
  void cancel() noexcept;

 private:
  friend class Group;

  std::shared_ptr<io_detail::Scheduler> scheduler_;
  struct WatchdogThread;
  std::unique_ptr<WatchdogThread> watchdog_;
  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace minsalt
