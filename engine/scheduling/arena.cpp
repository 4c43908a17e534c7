#include "scheduling/arena.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_reduce.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <tuple>
#include <vector>

#include "exit_guard.hpp"
#include "minsalt/run.hpp"
#include "posix/fork_detector.hpp"

// ThreadSanitizer cannot see inside Debian's oneTBB. So this file, which holds the engine's calls
// to it, is built without instrumentation, and tells the sanitizer the order that oneTBB gives. The
// symbols are null in a program without it.
extern "C" [[gnu::weak, gnu::visibility("default")]] void __tsan_acquire(void* address);
extern "C" [[gnu::weak, gnu::visibility("default")]] void __tsan_release(void* address);

namespace minsalt::detail {
namespace {

void annotate(void (*annotation)(void*), long& point) {
  if (annotation != nullptr) annotation(&point);
}

// Tasks start after the fork and end before the join, but have no order among themselves.
class ForkJoin {
 public:
  ForkJoin() { fork_tasks(); }
  ForkJoin(const ForkJoin&) = delete;
  ForkJoin& operator=(const ForkJoin&) = delete;
  ~ForkJoin() { join_tasks(); }

  void fork_tasks() { annotate(__tsan_release, fork_); }
  void begin_task() { annotate(__tsan_acquire, fork_); }
  void end_task() { annotate(__tsan_release, join_); }
  void join_tasks() { annotate(__tsan_acquire, join_); }

 private:
  long fork_ = 0;
  long join_ = 0;
};

// Creating or destroying an arena calls virtual functions of oneTBB's static objects.
void call_unless_exiting(const auto& function) {
  const ExitGuard guard(std::nothrow);
  if (!is_process_exiting()) function();
}

// In a forked child oneTBB has no workers and starts none, and a worker may have held its locks.
constinit ForkDetector tbb_fork_detector;

// Runs `function(index)` for each index below `thread_count`, with 0 on the calling thread.
void run_on_own_threads(unsigned thread_count, const auto& function) {
  std::vector<std::jthread> threads;
  for (unsigned index = 1; index < thread_count; ++index) threads.emplace_back(function, index);
  function(0U);
}

// Adapts a ReductionBody to oneTBB's ParallelReduceBody requirements.
class TbbBody {
 public:
  TbbBody(ReductionBody& body, ForkJoin& order) : order_(order), body_(&body) {}
  TbbBody(TbbBody& other, tbb::split) : order_(other.order_) {
    order_.begin_task();
    owned_body_ = other.body_->split();
    body_ = owned_body_.get();
    order_.fork_tasks();
  }

  void operator()(const tbb::blocked_range<unsigned>&) {
    order_.begin_task();
    annotate(__tsan_acquire, previous_use_);
    // Isolated, or a predicate that waits for tasks of its own could pick up another thread's share
    // on top of its unfinished chunk.
    tbb::this_task_arena::isolate([this] { body_->run(); });
    annotate(__tsan_release, previous_use_);
    order_.end_task();
  }

  void join(TbbBody& other) {
    order_.join_tasks();
    body_->join(*other.body_);
    other.owned_body_.reset();
    annotate(__tsan_release, previous_use_);
    order_.end_task();
  }

 private:
  ForkJoin& order_;
  std::unique_ptr<ReductionBody> owned_body_;
  ReductionBody* body_ = nullptr;
  // oneTBB may give a body that has finished one share the next, on another thread.
  long previous_use_ = 0;
};

}  // namespace

struct Arena::Tbb {
  tbb::task_arena arena;
};

Arena::Arena(unsigned threads) {
  const std::size_t requested_count = threads == 0 ? usable_cores() : threads;
  if (tbb_fork_detector.is_inherited()) {
    thread_count_ = static_cast<unsigned>(std::min<std::size_t>(requested_count, usable_cores()));
    return;
  }
  call_unless_exiting([&] {
    // Asked for more than the process's limit, oneTBB prints a warning and gives no more.
    thread_count_ = static_cast<unsigned>(
        std::min(requested_count,
                 tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism)));
    tbb_ = std::make_unique<Tbb>();
    tbb_->arena.initialize(static_cast<int>(thread_count_));
  });
}

Arena::~Arena() {
  call_unless_exiting([&] { tbb_.reset(); });
  std::ignore = tbb_.release();
}

void Arena::reduce(ReductionBody& body) {
  if (!tbb_) {
    std::vector<std::unique_ptr<ReductionBody>> others(thread_count_ - 1);
    for (auto& other : others) other = body.split();
    run_on_own_threads(thread_count_,
                       [&](unsigned index) { (index == 0 ? body : *others[index - 1]).run(); });
    for (const auto& other : others) body.join(*other);
    return;
  }
  ForkJoin order;
  tbb_->arena.execute([&] {
    tbb::task_group_context context(tbb::task_group_context::isolated);
    TbbBody root(body, order);
    tbb::parallel_reduce(tbb::blocked_range<unsigned>(0, thread_count_), root,
                         tbb::simple_partitioner(), context);
  });
}

void Arena::run_task_for_each(Range range, const std::function<void(std::uint64_t)>& task) {
  if (!tbb_) {
    std::atomic<std::uint64_t> next_offset = 0;
    run_on_own_threads(thread_count_, [&](unsigned) {
      for (std::uint64_t offset = 0; (offset = next_offset++) <= range.to - range.from;) {
        task(range.from + offset);
      }
    });
    return;
  }
  const auto for_each_number = [&](const auto& function) {
    for (std::uint64_t number = range.from; number != range.to; ++number) function(number);
    function(range.to);
  };
  ForkJoin order;
  tbb_->arena.execute([&] {
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::task_group group(context);
    for_each_number([&](std::uint64_t number) {
      group.run([&order, &task, number] {
        order.begin_task();
        tbb::this_task_arena::isolate([&] { task(number); });
        order.end_task();
      });
    });
    group.wait();
  });
}

}  // namespace minsalt::detail
