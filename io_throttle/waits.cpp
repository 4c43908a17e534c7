#include "waits.hpp"

#include "task_context.hpp"

namespace minsalt::io_detail {
namespace {

std::vector<Wait*>& get_wait_list(const WaitTarget& target) {
  if (target.throttle != nullptr) return target.throttle->idle_waits;
  return target.idle_caller ? target.idle_caller->idle_waits : target.full_caller->space_waits;
}

void unlink_wait(Wait& wait) {
  Job* job = wait.waiting_job;
  if (job == nullptr) return;
  Wait** link = &job->waits;
  while (*link != &wait) link = &(*link)->next_wait;
  *link = wait.next_wait;
  if (job->waits != nullptr) return;
  job->caller->throttle.waiting_holders.erase(job);
  job->caller->throttle.set_waiting(*job, false);
}

}  // namespace

bool begin_wait(Wait& wait) {
  const WaitTarget& target = wait.target;
  if (is_reached(target)) return false;
  if (target.state != nullptr) {
    target.state->waiter = &wait;
    target.state->status = State::Status::awaited;
  } else {
    get_wait_list(target).push_back(&wait);
  }
  if (wait.waiting_job == nullptr) return true;

  Job& job = *wait.waiting_job;
  ThrottleNode& owner = job.caller->throttle;
  if (job.queue_order != 0) {
    // Another thread of the job waits for the slot, which would be lent again at once.
    owner.cancel_reclaim(job);
    wake_wait(*job.waits);
  }
  wait.next_wait = std::exchange(job.waits, &wait);
  if (wait.next_wait == nullptr) owner.set_waiting(job, true);
  if (job.holds_slot) {
    const Caller* caller = find_caller(target);
    if (caller != nullptr && &caller->throttle == &owner) {
      owner.waiting_holders.erase(&job);
      owner.lend_slot(job);
    } else {
      owner.waiting_holders.insert(&job);
    }
  }
  for (ThrottleNode* throttle : find_awaited_throttles(job)) break_deadlocks(*throttle);
  return true;
}

void break_deadlocks(ThrottleNode& throttle) {
  if (throttle.waiting_holders.empty()) return;
  for (Job* holder : find_deadlocked_holders(throttle)) {
    // Lending one slot can end the waits of other holders.
    if (throttle.waiting_holders.erase(holder) > 0) throttle.lend_slot(*holder);
  }
}

void wake_wait(Wait& wait) {
  unlink_wait(wait);
  wait.wake();
}

void satisfy_wait(Wait& wait) {
  wait.is_satisfied = true;
  Job* job = wait.waiting_job;
  if (job != nullptr && job->has_lent_slot && job->waits == &wait && wait.next_wait == nullptr) {
    job->caller->throttle.reclaim_slot(*job);
  } else {
    wake_wait(wait);
  }
}

void satisfy_waits(std::vector<Wait*>& waits) {
  for (Wait* wait : std::exchange(waits, {})) satisfy_wait(*wait);
}

void cancel_wait(Wait& wait) {
  if (!wait.is_satisfied && wait.target.state != nullptr) {
    wait.target.state->status = State::Status::pending;
  } else if (!wait.is_satisfied) {
    std::erase(get_wait_list(wait.target), &wait);
  }
  unlink_wait(wait);
  Job* job = wait.waiting_job;
  if (job == nullptr || !job->has_lent_slot || job->waits != nullptr) return;
  if (job->queue_order != 0) job->caller->throttle.cancel_reclaim(*job);
  job->caller->throttle.force_slot(*job);
}

State::Status publish_result(State& state) {
  const State::Status status = state.status.exchange(State::Status::ready);
  if (status == State::Status::awaited) satisfy_wait(*state.waiter);
  return status;
}

// A loop, so that the length of a chain is not limited by the stack.
void deliver_result(State& state, State::Status status) noexcept {
  Ref<State> current(&state);
  while (status == State::Status::chained) {
    Continuation& next = *current->continuation;
    current = std::move(next.self);
    run_callback(next);
    const std::scoped_lock lock(scheduler_mutex);
    status = publish_result(next);
  }
  if (status == State::Status::abandoned) current->clear_result();
}

void State::chain(Continuation& next) noexcept {
  if (const std::scoped_lock lock(scheduler_mutex); !is_ready()) {
    continuation = &next;
    status = Status::chained;
    return;
  }
  continuation = &next;
  deliver_result(*this, Status::chained);
}

Continuation::Continuation(State& source) : producer(&source.get_producer()) {}

}  // namespace minsalt::io_detail
