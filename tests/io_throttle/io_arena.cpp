#include "io_arena.hpp"

#include <deque>

#include "io_throttle/probes.hpp"

using namespace minsalt;
using namespace probes;

TEST_CASE("the size of an I/O arena bounds its jobs without a limiter") {
  using io_detail::SchedulerLock;
  constexpr int kJobCount = 50;
  Gate gate;
  static int finished_count;  // Guarded by the scheduler mutex.
  finished_count = 0;
  const auto arena = std::make_shared<io_detail::IoArena>(
      [](io_detail::Job& job, SchedulerLock& lock) -> io_detail::Duration {
        lock.unlock();
        job.begin_attempt();
        lock.lock();
        ++finished_count;
        return 1s;
      },
      [](io_detail::Job&, std::exception_ptr error) { std::rethrow_exception(std::move(error)); });
  const auto set_limit = [&](int limit) {
    const SchedulerLock lock(io_detail::scheduler_mutex);
    arena->raise_limit(limit);
    arena->request_threads();
  };
  std::deque<io_detail::BlockingJob<Call, void>> jobs;
  for (int i = 0; i < kJobCount; ++i) arena->push_job(jobs.emplace_back(gate.task()));

  set_limit(3);
  CHECK(gate.has_seen(3));
  gate.let_through(10);
  CHECK(gate.has_seen(13));
  CHECK(gate.peak == 3);
  set_limit(20);
  CHECK(gate.has_seen(30));
  gate.let_through();
  CHECK(eventually([] {
    const SchedulerLock lock(io_detail::scheduler_mutex);
    return finished_count == kJobCount;
  }));
  CHECK(gate.peak == 20);
}
