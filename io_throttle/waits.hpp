// The registration of waits, and the lending of slots that keeps them free of deadlock. All
// functions need the scheduler mutex.
#pragma once

#include "wait_graph.hpp"

namespace minsalt::io_detail {

/// False if the wait's target is already reached; otherwise the wait will be woken.
bool begin_wait(Wait& wait);
/// The target is reached. Wakes the wait, after its job has reclaimed the slot if that was lent.
void satisfy_wait(Wait& wait);
/// Satisfies and removes all of `waits`.
void satisfy_waits(std::vector<Wait*>& waits);
/// Removes the wait from its job, and wakes it.
void wake_wait(Wait& wait);
/// Withdraws a wait that has not been woken. Its job takes its slot back, as a debt if necessary.
void cancel_wait(Wait& wait);
/// Lends the slots of the holders that wait for a queued job of their own `throttle`.
void break_deadlocks(ThrottleNode& throttle);

/// Marks the result as ready, and returns its previous status.
State::Status publish_result(State& state);
/// Disposes of a published result that was abandoned, or runs its chain of continuations. This one
/// is called without the mutex.
void deliver_result(State& state, State::Status status) noexcept;

}  // namespace minsalt::io_detail
