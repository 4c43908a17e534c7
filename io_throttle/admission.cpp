#include "admission.hpp"

#include <oneapi/tbb/task_arena.h>

#include <algorithm>

namespace minsalt::io_detail {
namespace {

tbb::flow::graph& get_graph() {
  // Never destroyed: the destructor of a static throttle still needs them. A graph belongs to the
  // arena in which it is constructed, which must not be a caller's compute arena.
  static auto& arena = *new tbb::task_arena(1, 1);
  static auto& graph = *arena.execute([] { return new tbb::flow::graph; });
  return graph;
}

}  // namespace

// The threshold has no setter. So it is the greatest limit, and the slots above the current limit
// are counted as taken.
Admission::Admission(FairQueue& queue, std::function<void(Job&)> start_job)
    : queue_(queue),
      limiter_(get_graph(), kNoLimit),
      body_(get_graph(), tbb::flow::unlimited,
            [this, start_job = std::move(start_job)](Job* job, auto&) noexcept {
              ++in_flight_;
              job->holds_slot = true;
              start_job(*job);
            }) {
  limiter_.decrementer().try_put(-kNoLimit);
  tbb::flow::make_edge(queue_, limiter_);
  tbb::flow::make_edge(limiter_, body_);
  tbb::flow::make_edge(tbb::flow::output_port<0>(body_), limiter_.decrementer());
}

void Admission::set_limit(int limit) {
  if (limit < limit_) withdraw_slots(limit_ - limit);
  int added_count = std::max(limit - std::exchange(limit_, limit), 0);
  const int repaid_count = std::min(added_count, debt_);
  debt_ -= repaid_count;
  added_count -= repaid_count;
  for (; added_count > 0 && queue_.is_pulled(); --added_count) limiter_.decrementer().try_put(1);
  if (added_count > 0) limiter_.decrementer().try_put(added_count);
}

void Admission::release_slot(Job& job) {
  if (!job.holds_slot) return;
  job.holds_slot = false;
  queue_.release_job(job);
  --in_flight_;
  if (debt_ > 0) {
    --debt_;
  } else {
    body_.gateway().try_put(1);
  }
}

void Admission::force_slot(Job& job) {
  job.holds_slot = true;
  queue_.add_in_flight(job, 1);
  queue_.update_eligibility(*job.key);
  withdraw_slots(1);
  ++in_flight_;
}

// A full limiter ignores a negative decrement, so the part that it cannot take becomes debt.
void Admission::withdraw_slots(int count) {
  const int free_count = std::min(count, limit_ - in_flight_ + debt_);
  if (free_count > 0) limiter_.decrementer().try_put(-free_count);
  debt_ += count - free_count;
}

}  // namespace minsalt::io_detail
