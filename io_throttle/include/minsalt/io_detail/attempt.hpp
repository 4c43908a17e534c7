#pragma once

#include <minsalt/io_detail/require_cxx20.hpp>

namespace [[gnu::visibility("default")]] minsalt {
namespace io_detail {

/// Tells the adaptive control that the running task's attempt has succeeded. Call it in a task that
/// is about to lend its slot, after which the control no longer tracks the attempt.
void report_attempt_success() noexcept;

}  // namespace io_detail
}  // namespace minsalt
