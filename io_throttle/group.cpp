#include <minsalt/group.hpp>
#include <minsalt/throttle.hpp>

#include "blocking_wait.hpp"
#include "minsalt/io_detail/clock.hpp"
#include "scheduler.hpp"
#include "task_context.hpp"

namespace minsalt {
namespace {

using io_detail::Scheduler;
using io_detail::Time;

const std::shared_ptr<Scheduler>& get_unlimited_scheduler() {
  static const auto& scheduler =
      *new auto(std::make_shared<Scheduler>(ThrottleOptions{.limit = kNoLimit}));
  return scheduler;
}

Throttle* require_blocking_context(Throttle* throttle) {
  if (!io_detail::may_block()) {
    throw std::logic_error("a Group cannot be joined in a Task or a callback; use with_group()");
  }
  return throttle;
}

}  // namespace

/// What cancels a group from outside.
struct Group::Triggers {
  struct Cancel {
    void operator()() const { scheduler->cancel(*caller, timed_out); }
    std::shared_ptr<Scheduler> scheduler;
    std::shared_ptr<io_detail::Caller> caller;
    bool timed_out = false;
  };

  Triggers(const Cancel& cancel, const GroupOptions& options)
      : by_option(options.stop, cancel), by_parent(current_stop_token(), cancel) {
    const Time real = std::chrono::steady_clock::now();
    io_detail::Duration remaining = options.timeout.value_or(Timeout::max());
    if (options.deadline) remaining = std::min(remaining, std::max(*options.deadline, real) - real);
    const Cancel time_out{cancel.scheduler, cancel.caller, true};
    if (remaining <= io_detail::Duration::zero()) {
      time_out();
    } else if (remaining != io_detail::Duration::max()) {
      by_deadline.emplace(io_detail::after(remaining), time_out);
    }
  }

  std::stop_callback<Cancel> by_option;
  std::stop_callback<Cancel> by_parent;
  std::optional<io_detail::Timer> by_deadline;
};

Group::Group(const GroupOptions& options) : Group(require_blocking_context(nullptr), options) {}

Group::Group(Throttle& throttle, const GroupOptions& options)
    : Group(require_blocking_context(&throttle), options) {}

Group::Group(Throttle* throttle, const GroupOptions& options)
    : scheduler_(throttle != nullptr ? throttle->scheduler_ : get_unlimited_scheduler()),
      caller_(std::make_shared<io_detail::Caller>(*scheduler_)) {
  caller_->is_group = true;
  caller_->error_policy = options.errors;
  caller_->sibling_policy = options.siblings;
  triggers_ = std::make_unique<Triggers>(Triggers::Cancel{scheduler_, caller_}, options);
}

Group::~Group() {
  if (std::uncaught_exceptions() > exceptions_ || io_detail::is_exiting()) cancel();
  if (io_detail::is_exiting()) {
    io_detail::leak_at_exit(scheduler_);
    return;
  }
  io_detail::wait_blocking({.idle_caller = caller_.get()});
  // Another thread may hold the caller a little longer, and these are the tasks' own objects.
  caller_->errors.clear();
}

void Group::wait() {
  const io_detail::Job* job = io_detail::get_running_job();
  if (job != nullptr && job->caller == caller_.get()) {
    throw std::logic_error("a task cannot wait for its own group");
  }
  io_detail::wait_blocking({.idle_caller = caller_.get()});
  const std::scoped_lock lock(io_detail::scheduler_mutex);
  if (!caller_->errors.empty()) {
    if (caller_->error_policy == Errors::all) throw GroupError(caller_->errors);
    std::rethrow_exception(caller_->errors.front());
  }
  if (caller_->is_incomplete && caller_->is_timed_out) throw TimedOut();
  if (caller_->is_incomplete) throw Cancelled();
}

void Group::cancel() noexcept { scheduler_->cancel(*caller_); }

std::stop_token Group::stop_token() const { return caller_->stop_source.get_token(); }

}  // namespace minsalt
