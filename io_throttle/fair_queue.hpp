#pragma once

#include <oneapi/tbb/flow_graph.h>

#include <array>
#include <list>
#include <map>
#include <minsalt/throttle_options.hpp>
#include <optional>
#include <string>
#include <unordered_map>

#include "adaptive_control.hpp"
#include "allocation.hpp"
#include "caller.hpp"
#include "rate_limit.hpp"

namespace minsalt::io_detail {

template <class Order, class T>
using PooledMultimap =
    std::multimap<Order, T, std::less<>, PoolAllocator<std::pair<const Order, T>>>;

/// The state that jobs with the same TaskOptions::key share. Jobs without one share the empty key.
struct Key {
  /// The key's queued jobs of one kind, coroutine or blocking, by Job::queue_order.
  struct Lane {
    PooledMultimap<std::uint64_t, Job*> jobs;
    std::optional<PooledMultimap<std::uint64_t, Key*>::iterator> eligible_entry;
  };

  std::string name;
  std::size_t job_count = 0;
  int in_flight = 0;
  Time paused_until = Time::min();
  std::string rejection_reason;  // Why its jobs were last made to fail without running.
  std::unique_ptr<AdaptiveControl> control;
  std::array<Lane, 2> lanes;  // Indexed by Job::is_blocking.
  std::optional<PooledMultimap<Time, Key*>::iterator> delayed_entry;
  std::optional<std::list<Key*>::iterator> idle_entry;
};

/// The buffering node of the admission graph. It offers its successor the first job, in the order
/// of Priority, whose key is below its limit and not paused, and that the rate limits let start.
/// oneTBB's own buffers cannot skip or remove an item. Not thread-safe.
class FairQueue final : public tbb::flow::sender<Job*> {
 public:
  enum class Priority : std::uint64_t {
    reclaim,      ///< Jobs that lent their slot, in FIFO order.
    depth_first,  ///< The most deeply nested job first. Replaces `fair` if many threads lend.
    retry,        ///< In FIFO order.
    fair,         ///< Callers take turns: start-time fair queueing with unit cost.
  };

  explicit FairQueue(const ThrottleOptions& options);

  /// Sets `job.key`. The key stays until detach_key().
  void attach_key(Job& job, const std::string& name);
  void detach_key(Job& job);

  void push(Job& job, Priority priority);
  void erase(Job& job);
  /// Counts the job as in flight for its key, or no longer.
  void add_in_flight(const Job& job, int delta);
  /// Counts the threads that are blocked with a lent slot.
  void add_lending_threads(int delta) { lending_thread_count_ += delta; }
  /// The job no longer holds a slot.
  void release_job(Job& job);
  /// To be called after a failed attempt. Keys with a name pause for at least `length`.
  void pause_key(Key& key, Duration length);
  /// To be called after a change to the key's pause or control.
  void update_eligibility(Key& key);
  void set_adaptive(bool is_adaptive);
  bool is_adaptive() const { return is_adaptive_; }

  /// Sets the time for the calls that follow.
  void advance_time(Time time);
  /// Pushes jobs to the successor until it rejects one. It then pulls when it has capacity.
  void forward_jobs();
  bool is_pulled() const { return successor_ == nullptr; }
  /// When a pause or a rate limit next lets a queued job start.
  Time get_wake_time() const;

  /// The sum of the limits of the keys in use, or else the limit of the last one used.
  int sum_adaptive_limits() const;
  /// Whether a running job of `key` may take another item without passing through admission.
  bool allows_batching(const Key& key) const;

  bool try_reserve(Job*& job) override;
  bool try_consume() override;
  bool try_release() override { return true; }

 private:
  bool register_successor(successor_type& successor) override;
  bool remove_successor(successor_type& successor) override;
  int get_limit(const Key& key) const;
  /// The earliest time for a new attempt. Time::max() if it must wait for one to end.
  Time get_start_time(const Key& key) const;
  bool is_rejecting(const Key& key) const;
  /// Whether a blocking job with this queue order must wait, so that threads stay bounded.
  bool is_thread_limited(std::uint64_t order) const;
  void reset_control(Key& key) const;

  int limit_per_key_;
  int adaptive_ceiling_;
  Duration max_pause_;
  bool is_adaptive_ = false;
  std::optional<RateLimit> rate_limit_;
  Time time_;
  std::uint64_t virtual_time_ = 0;
  std::uint64_t sequence_number_ = 0;
  int blocking_in_flight_ = 0;
  int lending_thread_count_ = 0;
  int depth_first_count_ = 0;

  std::unordered_map<std::string, Key> keys_;
  Key* empty_key_;
  std::list<Key*> idle_keys_;                                         // Least recently used first.
  std::array<PooledMultimap<std::uint64_t, Key*>, 2> eligible_keys_;  // By their lane's first job.
  PooledMultimap<Time, Key*> delayed_keys_;
  successor_type* successor_ = nullptr;
  Job* reserved_job_ = nullptr;
};

}  // namespace minsalt::io_detail
