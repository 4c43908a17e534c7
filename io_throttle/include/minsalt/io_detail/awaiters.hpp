// What a Task can wait for. All of it is used on the event loop's thread only.
#pragma once

#include "minsalt/io_detail/require_cxx20.hpp"
// These follow it, since <coroutine> has its own #error.
#include <coroutine>
#include <cstddef>
#include <memory>
#include <minsalt/io_detail/state.hpp>
#include <minsalt/task_errors.hpp>

namespace [[gnu::visibility("default")]] minsalt {
namespace io_detail {

class SocketWatch;

/// Is notified at a set time, by an Asio timer of the loop on which it was set.
class Alarm : public Listener {
 public:
  void set(Time when);
  void clear() noexcept;

 protected:
  Alarm() = default;
  ~Alarm() { clear(); }

 private:
  struct AsioTimer;
  AsioTimer* timer_ = nullptr;  // Owned by its completion handler.
};

/// What a wait ends with. One of the pointers is set.
struct WaitTarget {
  State* state = nullptr;            ///< This result is ready.
  Caller* idle_caller = nullptr;     ///< This caller has no job.
  Caller* full_caller = nullptr;     ///< This caller's queue has space.
  ThrottleNode* throttle = nullptr;  ///< This throttle has no job.
};

/// A blocked thread or a suspended coroutine: an edge of the wait-for graph. The fields are guarded
/// by the scheduler mutex.
class Wait {
 public:
  explicit Wait(const WaitTarget& awaited = {}) : target(awaited) {}
  Wait(const Wait&) = delete;
  Wait& operator=(const Wait&) = delete;
  /// Called once, under the scheduler mutex, when the waiter can continue.
  virtual void wake() noexcept = 0;

  WaitTarget target;
  Job* waiting_job = nullptr;  // Null outside a task.
  Wait* next_wait = nullptr;   // Of the same job.
  bool is_satisfied = false;   // The job may still need its slot.

 protected:
  ~Wait() = default;
};

/// A suspended coroutine, and the job that it runs in.
class Suspension : public std::suspend_always {
 protected:
  void suspend(std::coroutine_handle<> coroutine) noexcept;
  /// The same, but throws Cancelled if the job was asked to stop, and tells `on_stop` if it is
  /// later.
  void suspend(std::coroutine_handle<> coroutine, Listener& on_stop);
  /// Runs the coroutine to its next wait. The awaiter is gone afterwards.
  void resume() noexcept;
  /// Has the loop do that. Any thread may call it.
  void resume_later() noexcept;
  void throw_if_stopped() const;
  Job& job() const { return *job_; }

 private:
  std::coroutine_handle<> coroutine_;
  Job* job_ = nullptr;
};

class Sleep final : public Suspension, Alarm {
 public:
  explicit Sleep(Duration length);
  void await_suspend(std::coroutine_handle<> coroutine);
  void await_resume() const { throw_if_stopped(); }

 private:
  void notify() noexcept override;
  Time deadline_;
};

class SocketWait final : public Suspension, Listener {
 public:
  SocketWait(int descriptor, bool write);
  ~SocketWait();
  void await_suspend(std::coroutine_handle<> coroutine);
  void await_resume() const { throw_if_stopped(); }

 private:
  void notify() noexcept override;
  std::unique_ptr<SocketWatch> watch_;
  bool write_;
};

class BackOff final : public Suspension, Alarm, Wait {
 public:
  BackOff(int attempts, Setback setback) : attempts_(attempts), setback_(setback) {}
  bool await_suspend(std::coroutine_handle<> coroutine);
  bool await_resume() const;

 private:
  void notify() noexcept override;
  void wake() noexcept override { resume_later(); }
  int attempts_;
  Setback setback_;
  bool is_retried_ = false;
};

/// Waits for a target, and then for the job's slot if it was lent.
class CoroutineWait : public Suspension, Wait {
 public:
  explicit CoroutineWait(const WaitTarget& awaited) : Wait(awaited) {}
  bool await_suspend(std::coroutine_handle<> coroutine) noexcept;

 private:
  void wake() noexcept override { resume_later(); }
};

}  // namespace io_detail
}  // namespace minsalt
