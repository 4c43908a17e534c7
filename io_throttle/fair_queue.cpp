#include "fair_queue.hpp"

#include <algorithm>
#include <format>
#include <minsalt/io_detail/clock.hpp>
#include <ranges>

namespace minsalt::io_detail {
namespace {

// A queue order is a priority, then for depth_first the inverted depth, then a counter.
constexpr int kPriorityShift = 62;
constexpr int kDepthShift = 54;
constexpr std::uint64_t kCounterMask = (std::uint64_t{1} << kDepthShift) - 1;

// From this many threads that are blocked with a lent slot, nested jobs are admitted depth-first.
// That bounds the threads of a recursion by about its depth times the limit.
constexpr int kDepthFirstThreadCount = 64;

// This many keys without jobs keep their pause and their adaptive state.
constexpr std::size_t kMaxIdleKeys = 1024;

// A canary is one of this many jobs at the back of its lane, which bounds the search for it.
constexpr std::size_t kMaxCanaryDistance = 1 << 16;

FairQueue::Priority get_priority(std::uint64_t order) {
  return FairQueue::Priority{order >> kPriorityShift};
}

/// The job that starts next in a lane that is not empty: the first, or a canary.
Job* select_job(const Key& key, bool is_blocking) {
  const auto& jobs = key.lanes[is_blocking].jobs;
  Job* const first_job = jobs.begin()->second;
  const auto position = key.control ? key.control->get_canary_position() : std::nullopt;
  if (!position || first_job->has_lent_slot) return first_job;
  const auto length = static_cast<double>(std::min(jobs.size(), kMaxCanaryDistance));
  return std::next(jobs.rbegin(), static_cast<std::ptrdiff_t>(*position * length))->second;
}

}  // namespace

FairQueue::FairQueue(const ThrottleOptions& options)
    : limit_per_key_(options.limit_per_key),
      adaptive_ceiling_(options.adaptive_ceiling),
      max_pause_(options.retry.longest_delay),
      empty_key_(&keys_[""]) {
  if (options.rate > 0) rate_limit_.emplace(options.rate, options.burst);
}

void FairQueue::attach_key(Job& job, const std::string& name) {
  Key& key = name.empty() ? *empty_key_ : keys_[name];
  if (key.name.size() != name.size()) {
    key.name = name;
    reset_control(key);
  }
  if (key.idle_entry) idle_keys_.erase(*std::exchange(key.idle_entry, {}));
  ++key.job_count;
  job.key = &key;
}

void FairQueue::detach_key(Job& job) {
  Key& key = *std::exchange(job.key, nullptr);
  if (--key.job_count > 0 || &key == empty_key_) return;
  key.idle_entry = idle_keys_.insert(idle_keys_.end(), &key);
  // Two steps for each insertion, so that the list shrinks again once pauses have expired.
  for (int step = 0; step < 2 && idle_keys_.size() > kMaxIdleKeys; ++step) {
    if (const Key& oldest = *idle_keys_.front(); oldest.paused_until > time_) {
      idle_keys_.splice(idle_keys_.end(), idle_keys_, idle_keys_.begin());
    } else {
      idle_keys_.pop_front();
      keys_.erase(keys_.find(oldest.name));
    }
  }
}

void FairQueue::push(Job& job, Priority priority) {
  std::uint64_t order = ++sequence_number_;
  if (priority == Priority::fair && job.depth > 0 &&
      lending_thread_count_ >= kDepthFirstThreadCount) {
    priority = Priority::depth_first;
    ++depth_first_count_;
    order |= std::uint64_t{255U - job.depth} << kDepthShift;
  } else if (priority == Priority::fair) {
    order = job.caller->virtual_time = std::max(job.caller->virtual_time, virtual_time_) + 1;
  }
  job.queue_order = std::to_underlying(priority) << kPriorityShift | order;
  ++job.caller->queued_count;
  auto& jobs = job.key->lanes[job.is_blocking].jobs;
  const auto entry = jobs.emplace_hint(jobs.end(), job.queue_order, &job);
  if (entry == jobs.begin()) update_eligibility(*job.key);
}

void FairQueue::erase(Job& job) {
  auto& jobs = job.key->lanes[job.is_blocking].jobs;
  auto entry = jobs.begin()->second == &job ? jobs.begin() : jobs.lower_bound(job.queue_order);
  while (entry->second != &job) ++entry;
  jobs.erase(entry);
  depth_first_count_ -= get_priority(job.queue_order) == Priority::depth_first;
  job.queue_order = 0;
  --job.caller->queued_count;
  update_eligibility(*job.key);
}

void FairQueue::add_in_flight(const Job& job, int delta) {
  job.key->in_flight += delta;
  if (job.is_blocking) blocking_in_flight_ += delta;
}

void FairQueue::release_job(Job& job) {
  if (job.key->control && job.tag.in_flight != 0) {
    // By Little's law, the time in the slot is what determines the throughput of a limit.
    const auto latency = job.has_lent_slot ? std::optional(time_ - job.start_time) : std::nullopt;
    job.key->control->on_release(time_, std::exchange(job.tag, {}), latency);
  }
  add_in_flight(job, -1);
  update_eligibility(*job.key);
}

void FairQueue::pause_key(Key& key, Duration length) {
  if (key.control && key.control->is_circuit_open(time_)) {
    key.rejection_reason = "the server is down: no attempt has succeeded for more than 30 s";
  }
  if (length > Duration::zero() && !key.name.empty() && after(length, time_) > key.paused_until) {
    key.paused_until = after(length, time_);
    if (length > max_pause_) {
      key.rejection_reason = std::format(
          "the server requested a pause of {:.10g} s, above the limit of {:.10g} s "
          "(retry.longest_delay)",
          Seconds(length).count(), Seconds(max_pause_).count());
    }
  }
  update_eligibility(key);
}

int FairQueue::get_limit(const Key& key) const {
  if (key.control) return key.control->get_limit();
  return &key == empty_key_ ? kNoLimit : limit_per_key_;
}

bool FairQueue::is_rejecting(const Key& key) const {
  return key.paused_until > after(max_pause_, time_) ||
         (key.control && key.control->is_circuit_open(time_));
}

Time FairQueue::get_start_time(const Key& key) const {
  if (is_rejecting(key)) return time_;
  return std::max(key.paused_until,
                  key.control ? key.control->get_start_time(key.in_flight) : Time::min());
}

void FairQueue::update_eligibility(Key& key) {
  if (key.delayed_entry) delayed_keys_.erase(*std::exchange(key.delayed_entry, {}));
  for (auto [lane, eligible_keys] : std::views::zip(key.lanes, eligible_keys_)) {
    std::optional<std::uint64_t> order;
    if (!lane.jobs.empty() && key.in_flight < get_limit(key)) {
      const auto& [first_order, first_job] = *lane.jobs.begin();
      const Time start_time = first_job->has_lent_slot ? time_ : get_start_time(key);
      if (start_time <= time_) {
        order = first_order;
      } else if (start_time != Time::max() && !key.delayed_entry) {
        key.delayed_entry = delayed_keys_.emplace(start_time, &key);
      }
    }
    if (lane.eligible_entry && (*lane.eligible_entry)->first == order) continue;
    if (lane.eligible_entry) eligible_keys.erase(*std::exchange(lane.eligible_entry, {}));
    if (order) lane.eligible_entry = eligible_keys.emplace(*order, &key);
  }
}

void FairQueue::reset_control(Key& key) const {
  const int ceiling = std::min(adaptive_ceiling_, &key == empty_key_ ? kNoLimit : limit_per_key_);
  key.control = is_adaptive_ ? std::make_unique<AdaptiveControl>(ceiling, max_pause_) : nullptr;
}

void FairQueue::set_adaptive(bool is_adaptive) {
  is_adaptive_ = is_adaptive;
  for (Key& key : keys_ | std::views::values) {
    reset_control(key);
    update_eligibility(key);
  }
}

void FairQueue::advance_time(Time time) {
  time_ = std::max(time_, time);
  while (!delayed_keys_.empty() && delayed_keys_.begin()->first <= time_) {
    update_eligibility(*delayed_keys_.begin()->second);
  }
}

void FairQueue::forward_jobs() {
  for (Job* job = nullptr; successor_ != nullptr && try_reserve(job);) {
    if (successor_->try_put(job)) {
      try_consume();
    } else {
      register_predecessor(*std::exchange(successor_, nullptr), *this);
    }
  }
}

Time FairQueue::get_wake_time() const {
  const Time key_time = delayed_keys_.empty() ? Time::max() : delayed_keys_.begin()->first;
  const bool is_rate_limited = rate_limit_ && rate_limit_->next() > time_ &&
                               !(eligible_keys_[0].empty() && eligible_keys_[1].empty());
  return is_rate_limited ? std::min(key_time, rate_limit_->next()) : key_time;
}

int FairQueue::sum_adaptive_limits() const {
  std::int64_t sum = 0;
  for (const Key& key : keys_ | std::views::values) sum += key.job_count > 0 ? get_limit(key) : 0;
  if (sum == 0) sum = get_limit(idle_keys_.empty() ? *empty_key_ : *idle_keys_.back());
  return static_cast<int>(std::min<std::int64_t>(sum, adaptive_ceiling_));
}

bool FairQueue::allows_batching(const Key& key) const {
  return !rate_limit_ && key.in_flight <= get_limit(key) &&
         !(key.control && key.control->is_paced());
}

// Behind a busy key, each new job could add a lending thread until the arena is full. Delaying new
// jobs cannot deadlock, since the depth-first jobs that they wait for are never delayed here.
bool FairQueue::is_thread_limited(std::uint64_t order) const {
  return blocking_in_flight_ >= kMaxIoThreads ||
         (lending_thread_count_ >= kMaxIoThreads && depth_first_count_ > 0 &&
          get_priority(order) == Priority::fair);
}

bool FairQueue::try_reserve(Job*& job) {
  job = nullptr;
  for (const bool is_blocking : {false, true}) {
    const auto& keys = eligible_keys_[is_blocking];
    if (keys.empty() || (is_blocking && is_thread_limited(keys.begin()->first))) continue;
    if (job == nullptr || keys.begin()->first < job->queue_order) {
      job = select_job(*keys.begin()->second, is_blocking);
    }
  }
  if (job == nullptr) return false;
  reserved_job_ = job;
  if (job->has_lent_slot) return true;
  job->is_rejected = is_rejecting(*job->key);
  return job->is_rejected || !rate_limit_ || rate_limit_->next() <= time_;
}

bool FairQueue::try_consume() {
  Job& job = *reserved_job_;
  add_in_flight(job, 1);
  // A canary starts out of turn, so it does not advance the virtual time.
  const bool is_first = job.key->lanes[job.is_blocking].jobs.begin()->second == &job;
  if (is_first && get_priority(job.queue_order) == Priority::fair) {
    virtual_time_ = std::max(virtual_time_, job.queue_order & kCounterMask);
  }
  if (job.has_lent_slot) {
    job.has_lent_slot = false;
  } else if (!job.is_rejected) {
    if (rate_limit_) rate_limit_->spend(time_);
    if (job.key->control) job.tag = job.key->control->on_start(time_, job.key->in_flight);
  }
  erase(job);
  return true;
}

bool FairQueue::register_successor(successor_type& successor) {
  successor_ = &successor;
  return true;
}

bool FairQueue::remove_successor(successor_type&) {
  successor_ = nullptr;
  return true;
}

}  // namespace minsalt::io_detail
