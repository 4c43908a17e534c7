#pragma once

#include <oneapi/tbb/global_control.h>

namespace minsalt::test {

/// While it lives, oneTBB starts far more threads than there are cores.
struct ManyThreads {
  tbb::global_control control{tbb::global_control::max_allowed_parallelism, 200};
};

}  // namespace minsalt::test
