#pragma once

#include <span>
#include <string>
#include <vector>

#include "command.hpp"

namespace minsalt::cli {

/// `words`, the command line after the program's name, in a form where CLI11 cannot take the wrong
/// word as an option's value: `--option=` becomes `--option` and an empty word. Throws
/// std::invalid_argument for a flag's invalid value, for a missing value, and for a
/// separate value that has the form of an option, which is what an unset shell variable leaves.
std::vector<std::string> bind_option_values(std::span<const Command> commands,
                                            std::span<const char* const> words);

}  // namespace minsalt::cli
