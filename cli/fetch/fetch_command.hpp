#pragma once

#include "command.hpp"

namespace minsalt::cli {

/// `minsalt fetch`. Its run step replaces this process with minsalt-fetch, which lies beside it,
/// so that no other command pays for loading libcurl. That program sets a run step of its own.
Command fetch_command();

}  // namespace minsalt::cli
