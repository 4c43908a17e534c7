#pragma once

#include <span>
#include <string>

#include "command.hpp"

namespace minsalt::cli {

/// Completes commands and their options, and otherwise file names. zsh reads it after bashcompinit.
std::string bash_completion(std::span<const Command> commands);

}  // namespace minsalt::cli
