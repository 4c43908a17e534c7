#pragma once

#include <span>

#include "command.hpp"

namespace minsalt::cli {

/// Parses the command line, runs the command that it names, and returns the exit code.
int run_program(std::span<const Command> commands, int argc, const char* const* argv);

/// Ends the process without its exit handlers, which would wait for a GPU kernel that is still
/// being compiled.
[[noreturn]] void exit_program(int exit_code);

}  // namespace minsalt::cli
