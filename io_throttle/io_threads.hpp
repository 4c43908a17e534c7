// The pool of threads that occupy the slots of the I/O arenas. All throttles share it, so that a
// short-lived throttle starts no threads of its own.
#pragma once

#include <functional>
#include <minsalt/io_detail/job.hpp>

namespace minsalt::io_detail {

/// Calls `function` on an idle or new thread. Throws std::system_error if none can be started.
void run_on_io_thread(std::move_only_function<void()> function);

/// For a thread that executes a oneTBB task: the job that started the task's parallel algorithm or
/// task group, and so is blocked until the task ends. Otherwise null.
Job* find_job_of_tbb_task();

}  // namespace minsalt::io_detail
