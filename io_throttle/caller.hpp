#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <minsalt/group.hpp>
#include <stop_token>
#include <vector>

#include "scheduler_mutex.hpp"

namespace minsalt::io_detail {

/// One user of a throttle: a Group, or a thread or task that submits directly. Its jobs share a
/// queue bound and are cancelled together.
struct Caller : std::enable_shared_from_this<Caller> {
  explicit Caller(ThrottleNode& owner) : throttle(owner) {}

  ThrottleNode& throttle;
  const void* identity = this;  // The Group's caller itself, or the submitting thread or job.
  bool is_group = false;        // Only a group collects errors.
  Errors error_policy = Errors::first;
  Siblings sibling_policy = Siblings::await;
  std::atomic<bool> is_stopped = false;  // Set under the mutex, before `stop_source` is stopped.
  std::stop_source stop_source;

  // Guarded by the scheduler mutex.
  std::vector<Ref<Job>> jobs;     // Accepted and not yet retired.
  std::size_t pending_count = 0;  // Jobs that wait for an attempt: in the fair queue, or delayed.
  std::size_t queued_count = 0;   // Jobs in the fair queue, including those that reclaim a slot.
  std::uint64_t virtual_time = 0;
  std::vector<Wait*> space_waits;
  std::vector<Wait*> idle_waits;
  std::vector<std::exception_ptr> errors;
  bool is_incomplete = false;  // A job was cancelled before it ended.
  bool is_timed_out = false;
};

}  // namespace minsalt::io_detail
