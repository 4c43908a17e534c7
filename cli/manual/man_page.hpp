#pragma once

#include <span>
#include <string>

#include "command.hpp"

namespace minsalt::cli {

/// minsalt(1), in roff.
std::string man_page(std::span<const Command> commands);

}  // namespace minsalt::cli
