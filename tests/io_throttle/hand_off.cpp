#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <latch>
#include <minsalt/hand_off.hpp>

#include "io_throttle/probes.hpp"

using namespace minsalt;
using namespace probes;

TEST_CASE("with one compute thread, two blocking calls overlap and computing goes on meanwhile") {
  // None of the three can end until all three run.
  std::latch all(3);
  std::atomic<int> sum = 0;
  tbb::task_arena(1).execute([&] {
    tbb::parallel_for(
        0, 3,
        [&](int task) {
          if (task == 2) {
            all.count_down();
            return;
          }
          sum += hand_off(Count([&] {
            all.arrive_and_wait();
            return 21;
          }));
        },
        tbb::simple_partitioner());
  });
  CHECK(sum == 42);
}

TEST_CASE("hand_off works outside oneTBB and on an I/O thread, and passes an exception on") {
  const Count inner = [] { return hand_off(Count([] { return 6; })); };
  CHECK(hand_off(inner) == 6);
  CHECK_THROWS_WITH(hand_off(failing("bad")), "bad");
}
