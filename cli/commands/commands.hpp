#pragma once

#include <vector>

#include "command.hpp"
#include "minsalt/format.hpp"

namespace minsalt::cli {

/// In the order in which help lists them.
std::vector<Command> all_commands();

/// The command that searches with `format`, which must outlive it.
Command make_format_command(const Format& format);
Command verify_command();
Command batch_command();
Command tune_command();
Command info_command();

}  // namespace minsalt::cli
