#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "minsalt/range.hpp"

namespace minsalt::detail {

/// The body of a tbb::parallel_reduce, behind an interface that shows no oneTBB type. No member may
/// throw except split().
class ReductionBody {
 public:
  virtual ~ReductionBody() = default;
  /// An empty body for another thread. It may be called during run().
  virtual std::unique_ptr<ReductionBody> split() const = 0;
  /// Does one thread's share of the work.
  virtual void run() = 0;
  /// Merges in a body that split() returned.
  virtual void join(ReductionBody& other) = 0;
};

/// A oneTBB task arena of one search's own, used by the thread that constructs it. A caller that
/// waits in it runs none of the host's tasks, and cancelling the host's task group does not cancel
/// work in it. Once the process has begun to exit, a new arena runs on the calling thread alone.
/// In a process that was forked after its parent had made an arena, it starts threads of its own.
class Arena {
 public:
  /// 0 threads is one for each usable core.
  explicit Arena(unsigned threads);
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  unsigned get_thread_count() const { return thread_count_; }

  /// Runs tbb::parallel_reduce with one share for each thread, and leaves the result in `body`.
  void reduce(ReductionBody& body);

  /// Spawns one task for each number in `range` and waits for them. `task` must not throw.
  void run_task_for_each(Range range, const std::function<void(std::uint64_t)>& task);

 private:
  struct Tbb;
  unsigned thread_count_ = 1;
  std::unique_ptr<Tbb> tbb_;
};

}  // namespace minsalt::detail
