#include "wait_graph.hpp"

#include <algorithm>
#include <ranges>

namespace minsalt::io_detail {
namespace {

/// A depth-first search along wait-for edges.
class WaitSearch {
 public:
  /// Visits what `start` waits for, and stops early with true once `goal` is reached. Nodes that a
  /// failed search visited cannot reach `goal`, so later searches skip them.
  bool reach(const Job& start, const ThrottleNode* goal) {
    push(start);
    while (!stack_.empty()) {
      const Job& job = *stack_.back();
      stack_.pop_back();
      for (const Wait* wait = job.waits; wait != nullptr; wait = wait->next_wait) {
        if (!wait->is_satisfied && follow(wait->target, goal)) {
          *this = {};
          return true;
        }
      }
    }
    return false;
  }

  std::vector<ThrottleNode*> throttles;  // Those reached.

 private:
  void push(const Job& job) {
    if (job.waits != nullptr && visited_.insert(&job).second) stack_.push_back(&job);
  }

  bool follow(const WaitTarget& target, const ThrottleNode* goal) {
    if (target.throttle != nullptr) {
      return std::ranges::any_of(target.throttle->callers | std::views::values, [&](auto& caller) {
        return follow({.idle_caller = caller.get()}, goal);
      });
    }
    const Caller* caller = find_caller(target);
    if (caller == nullptr) return false;
    if (target.state != nullptr) push(target.state->get_producer());
    if (target.idle_caller != nullptr && visited_.insert(caller).second) {
      for (const Ref<Job>& job : caller->jobs) push(*job);
    }
    // A queued sibling of the awaited job counts too: it is usually the next one awaited.
    if (caller->queued_count == 0) return false;
    ThrottleNode& throttle = caller->throttle;
    if (&throttle == goal) return true;
    if (!std::ranges::contains(throttles, &throttle)) {
      throttles.push_back(&throttle);
      for (const Job* holder : throttle.waiting_holders) push(*holder);
    }
    return false;
  }

  std::vector<const Job*> stack_;
  std::unordered_set<const void*> visited_;
};

}  // namespace

bool is_reached(const WaitTarget& target) {
  return (target.state != nullptr && target.state->is_ready()) ||
         (target.idle_caller != nullptr && target.idle_caller->jobs.empty()) ||
         (target.throttle != nullptr && target.throttle->callers.empty());
}

Caller* find_caller(const WaitTarget& target) {
  if (target.state != nullptr) return target.state->get_producer().caller;
  return target.idle_caller != nullptr ? target.idle_caller : target.full_caller;
}

std::vector<ThrottleNode*> find_awaited_throttles(const Job& job) {
  WaitSearch search;
  search.reach(job, nullptr);
  return std::move(search.throttles);
}

std::vector<Job*> find_deadlocked_holders(const ThrottleNode& throttle) {
  WaitSearch search;
  std::vector<Job*> holders;
  for (Job* holder : throttle.waiting_holders) {
    if (search.reach(*holder, &throttle)) holders.push_back(holder);
  }
  return holders;
}

}  // namespace minsalt::io_detail
