#pragma once

#include <cstddef>
#include <deque>
#include <iterator>
#include <memory>
#include <minsalt/group.hpp>
#include <minsalt/io_detail/bulk.hpp>
#include <ranges>

namespace [[gnu::visibility("default")]] minsalt {
namespace io_detail {

/// How many results an ordered map may have under way: the limit plus the queue.
std::size_t get_read_ahead(const Scheduler& scheduler) noexcept;

/// What Throttle::map() returns: a single-pass view of ready futures.
template <class V, class F>
class OrderedMap : public std::ranges::view_interface<OrderedMap<V, F>> {
  using Result = Future<ResultOf<BoundItem<V, F>>>;

  struct Run {
    Run(Throttle& throttle, const Scheduler& of, V input, F call)
        : scheduler(of),
          items(std::move(input)),
          function(std::move(call)),
          group(throttle, {.siblings = Siblings::await}) {}
    ~Run() { group.cancel(); }

    /// Starts tasks until the oldest one has ended.
    void advance() {
      while (position != std::ranges::end(items) && window.size() < get_read_ahead(scheduler) &&
             (window.empty() || !window.front().ready())) {
        window.push_back(group.start(bind_item<V>(function, position)));
        ++position;
      }
      if (!window.empty()) window.front().wait_for(Duration::max());
    }

    const Scheduler& scheduler;
    V items;
    F function;
    std::ranges::iterator_t<V> position = std::ranges::begin(items);
    std::deque<Result> window;
    Group group;  // Last, so that its tasks end before all that they use.
  };

 public:
  class Iterator {
   public:
    using value_type = Result;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(Run& run) : run_(&run) { run.advance(); }
    Result&& operator*() const { return std::move(run_->window.front()); }
    Iterator& operator++() {
      run_->window.pop_front();
      run_->advance();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t) const { return run_->window.empty(); }

   private:
    Run* run_;
  };

  OrderedMap(Throttle& throttle, const Scheduler& scheduler, V items, F function)
      : run_(std::make_unique<Run>(throttle, scheduler, std::move(items), std::move(function))) {}

  Iterator begin() { return Iterator(*run_); }
  static std::default_sentinel_t end() { return {}; }

 private:
  std::unique_ptr<Run> run_;
};

}  // namespace io_detail
}  // namespace minsalt
