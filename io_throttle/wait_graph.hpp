// Deadlock detection. The edges of the wait-for graph are: a job waits for a job, for a group or
// for a throttle; and a queued job waits for the slot holders of its throttle.
#pragma once

#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "caller.hpp"

namespace minsalt::io_detail {

/// A throttle as its waits see it. Guarded by the scheduler mutex.
struct ThrottleNode {
  virtual ~ThrottleNode() = default;
  /// Called when the job's first wait begins, and when its last one ends.
  virtual void set_waiting(const Job& job, bool is_waiting) = 0;
  virtual void lend_slot(Job& job) = 0;
  /// Queues a job that has lent its slot. Its admission wakes its wait.
  virtual void reclaim_slot(Job& job) = 0;
  virtual void cancel_reclaim(Job& job) = 0;
  /// Returns a lent slot at once, above the limit if necessary.
  virtual void force_slot(Job& job) = 0;

  /// The callers that have jobs, by identity.
  std::unordered_map<const void*, std::shared_ptr<Caller>> callers;
  /// The jobs that hold a slot while they wait.
  std::unordered_set<Job*> waiting_holders;
  std::vector<Wait*> idle_waits;
};

/// Whether a wait for `target` would end at once. A full queue is the submitter's to check.
bool is_reached(const WaitTarget& target);

/// The caller whose jobs must make progress for `target` to be reached. Null for a throttle, and
/// for a result whose job is retired.
Caller* find_caller(const WaitTarget& target);

/// The throttles that have a queued job which `job` waits for, directly or transitively.
std::vector<ThrottleNode*> find_awaited_throttles(const Job& job);

/// The slot holders of `throttle` that wait for one of its queued jobs, and so may never end.
std::vector<Job*> find_deadlocked_holders(const ThrottleNode& throttle);

}  // namespace minsalt::io_detail
