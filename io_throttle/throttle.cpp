#include <condition_variable>
#include <minsalt/io_detail/clock.hpp>
#include <minsalt/throttle.hpp>
#include <string>
#include <system_error>
#include <thread>

#include "blocking_wait.hpp"
#include "scheduler.hpp"
#include "task_context.hpp"

namespace minsalt {
namespace {

using namespace std::chrono_literals;

void require(bool holds, const char* message) {
  if (!holds) throw std::invalid_argument(message);
}

void check_limit(int limit) {
  require(limit == kAdaptive || (limit >= 1 && limit <= kNoLimit),
          "the limit must be from 1 to 2^30, kAdaptive or kNoLimit");
}

void check_options(const ThrottleOptions& options) {
  constexpr std::chrono::days kLongest{365};
  check_limit(options.limit);
  require(options.adaptive_ceiling >= 1 && options.adaptive_ceiling <= 65535,
          "the adaptive ceiling must be from 1 to 65535");
  require(options.limit_per_key >= 1, "the limit per key must be at least 1");
  require(options.burst >= 1, "the burst must be at least 1");
  require(options.rate == 0 || (options.rate > 0 && options.rate <= 1e9 &&
                                options.burst * 1.0s / options.rate <= kLongest),
          "the rate must be 0, or from one burst a year to 10^9 a second");
  require(options.queue >= 1 && options.queue <= kNoLimit,
          "the queue must hold from 1 to 2^30 tasks");
  require(options.retry.attempts >= 1 && options.retry.attempts <= 1000,
          "the number of attempts must be from 1 to 1000");
  require(options.retry.first_delay >= 0s && options.retry.longest_delay >= 0s,
          "retry.first_delay and retry.longest_delay must not be negative");
  require(options.watchdog.threshold > 0s, "the watchdog's threshold must be more than 0");
}

}  // namespace

/// The watchdog. It is not a timer on the event loop, since a Task that blocks the loop is one of
/// the things that it must report.
struct Throttle::WatchdogThread {
  WatchdogThread(io_detail::Scheduler& scheduler, Watchdog watchdog) try
      : thread([this, &scheduler, watchdog = std::move(watchdog)](const std::stop_token& stop) {
          const auto period = std::clamp<io_detail::Duration>(watchdog.threshold / 8, 1ms, 100ms);
          std::unique_lock lock(mutex);
          while (!wake.wait_for(lock, stop, period, [&] { return stop.stop_requested(); })) {
            io_detail::SchedulerLock scheduler_lock(io_detail::scheduler_mutex);
            const auto overdue_tasks = scheduler.get_recorder().collect_overdue_tasks(
                io_detail::now(), watchdog.threshold);
            scheduler_lock.unlock();
            for (const auto& [task, age] : overdue_tasks) watchdog.report(task, age);
          }
        }) {
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot start the watchdog's thread");
  }

  std::mutex mutex;
  std::condition_variable_any wake;
  std::jthread thread;
};

Throttle::Throttle(ThrottleOptions options) {
  if (!io_detail::may_block()) {
    throw std::logic_error("a Throttle cannot drain in a Task or a callback; make it outside");
  }
  check_options(options);
  scheduler_ = std::make_shared<io_detail::Scheduler>(options);
  if (options.watchdog.report) {
    watchdog_ = std::make_unique<WatchdogThread>(*scheduler_, std::move(options.watchdog));
  }
}

Throttle::~Throttle() {
  if (std::uncaught_exceptions() > exceptions_ || io_detail::is_exiting()) cancel();
  if (io_detail::is_exiting()) {
    io_detail::leak_at_exit(scheduler_);
    return;
  }
  io_detail::wait_blocking({.throttle = scheduler_.get()});
}

void Throttle::set_limit(int limit) {
  check_limit(limit);
  scheduler_->set_limit(limit);
}

ThrottleStatistics Throttle::statistics() const { return scheduler_->get_statistics(); }

void Throttle::drain() {
  const io_detail::Job* job = io_detail::get_running_job();
  if (job != nullptr && &job->caller->throttle == scheduler_.get()) {
    throw std::logic_error("a task cannot drain its own throttle");
  }
  io_detail::wait_blocking({.throttle = scheduler_.get()});
}

void Throttle::cancel() noexcept { scheduler_->cancel_all(); }

}  // namespace minsalt
