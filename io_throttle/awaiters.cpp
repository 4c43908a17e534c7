#include <minsalt/io_detail/awaiters.hpp>

#include "minsalt/io_detail/clock.hpp"
#include "minsalt/io_detail/event_loop.hpp"
#include "scheduler.hpp"
#include "waits.hpp"

namespace minsalt::io_detail {

void Suspension::suspend(std::coroutine_handle<> coroutine) noexcept {
  coroutine_ = coroutine;
  job_ = get_running_job();
}

void Suspension::suspend(std::coroutine_handle<> coroutine, Listener& on_stop) {
  suspend(coroutine);
  throw_if_stopped();
  job_->on_stop = &on_stop;
}

void Suspension::resume() noexcept {
  job_->on_stop = nullptr;
  Scheduler::get_owner(*job_).resume_coroutine(*job_, coroutine_);
}

void Suspension::resume_later() noexcept {
  post([this] { resume(); });
}

void Suspension::throw_if_stopped() const {
  if (job_->caller->is_stopped) throw Cancelled();
}

Sleep::Sleep(Duration length) : deadline_(after(std::max(length, Duration::zero()))) {}

void Sleep::await_suspend(std::coroutine_handle<> coroutine) {
  suspend(coroutine, *this);
  set(deadline_);
}

void Sleep::notify() noexcept {
  clear();
  resume();
}

SocketWait::SocketWait(int descriptor, bool write)
    : watch_(std::make_unique<SocketWatch>(descriptor)), write_(write) {}

SocketWait::~SocketWait() = default;

void SocketWait::await_suspend(std::coroutine_handle<> coroutine) {
  suspend(coroutine, *this);
  watch_->on_ready([this](bool) { notify(); });
  watch_->want(!write_, write_);
}

void SocketWait::notify() noexcept {
  watch_.reset();
  resume();
}

bool BackOff::await_suspend(std::coroutine_handle<> coroutine) {
  suspend(coroutine, *this);
  const auto retry_time = Scheduler::get_owner(job()).schedule_retry(job(), attempts_, setback_);
  is_retried_ = retry_time.has_value();
  if (is_retried_) {
    set(*retry_time);
  } else {
    job().on_stop = nullptr;
  }
  return is_retried_;
}

void BackOff::notify() noexcept {
  clear();
  job().on_stop = nullptr;
  Scheduler::get_owner(job()).requeue_job(job(), this);
}

bool BackOff::await_resume() const {
  throw_if_stopped();
  return is_retried_ && !job().is_rejected;
}

bool CoroutineWait::await_suspend(std::coroutine_handle<> coroutine) noexcept {
  suspend(coroutine);
  const std::scoped_lock lock(scheduler_mutex);
  waiting_job = &job();
  return begin_wait(*this);
}

}  // namespace minsalt::io_detail
