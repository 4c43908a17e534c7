#pragma once

#include "command.hpp"
#include "minsalt/profile.hpp"

namespace minsalt::cli {

/// The profile that `minsalt tune` saved. It cannot change an answer, so one that cannot be read is
/// a warning, and gives an empty profile.
Profile user_profile(const OptionValues& arguments);

}  // namespace minsalt::cli
