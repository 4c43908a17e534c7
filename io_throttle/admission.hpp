// The flow graph that admits the jobs of one throttle:
//
//     FairQueue ──> limiter_node ──> async_node ──> IoArena or event loop
//                        ^──── decrement ────┘
//
// Its messages are handled inline, by the thread that holds the scheduler mutex. The limiter spawns
// a forwarding task only if it has both a predecessor and spare capacity, which never happens here:
// the queue becomes its predecessor only when it is full, and from then on it is decremented by one
// at a time, so each decrement either refills it or finds the queue empty.
#pragma once

#include <oneapi/tbb/flow_graph.h>

#include <functional>

#include "fair_queue.hpp"

namespace minsalt::io_detail {

/// Not thread-safe.
class Admission {
 public:
  /// The limit starts at 0. `start_job` is the graph's body, and must not call back.
  Admission(FairQueue& queue, std::function<void(Job&)> start_job);

  void set_limit(int limit);
  /// Returns the job's slot, if it holds one.
  void release_slot(Job& job);
  /// Takes a slot at once, as a debt if none is free.
  void force_slot(Job& job);
  /// Whether the running job may take another item without passing through the graph.
  bool allows_batching(const Job& job) const {
    return in_flight_ <= limit_ && queue_.allows_batching(*job.key);
  }

  int get_limit() const { return limit_; }
  int get_in_flight() const { return in_flight_; }

 private:
  void withdraw_slots(int count);

  FairQueue& queue_;
  tbb::flow::limiter_node<Job*, int> limiter_;
  tbb::flow::async_node<Job*, int> body_;
  int limit_ = 0;
  int in_flight_ = 0;
  int debt_ = 0;  // Releases that must not reach the limiter.
};

}  // namespace minsalt::io_detail
