#pragma once

#include "command.hpp"

namespace minsalt::cli {

/// Does the work of `minsalt fetch`, and returns its exit code.
int run_fetch(const OptionValues& arguments);

}  // namespace minsalt::cli
