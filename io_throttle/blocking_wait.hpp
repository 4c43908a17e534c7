// Waits that block the calling thread. It sleeps outside oneTBB, and so runs no other work.
#pragma once

#include <minsalt/io_detail/awaiters.hpp>

namespace minsalt::io_detail {

/// Blocks until `target` is reached or `timeout` has passed. Throws std::logic_error if it would
/// have to block on the event loop or in a callback.
void wait_blocking(const WaitTarget& target, Duration timeout = Duration::max());

/// Whether this thread runs a job, or a oneTBB task that a job started.
bool is_within_task();

}  // namespace minsalt::io_detail
