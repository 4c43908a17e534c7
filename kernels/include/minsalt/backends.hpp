#pragma once

#include <string_view>
#include <vector>

#include "minsalt/detail/require_cxx20.hpp"

namespace [[gnu::visibility("default")]] minsalt {

/// The names of the kernel back ends that this process can run, best first.
std::vector<std::string_view> backends();

}  // namespace minsalt
