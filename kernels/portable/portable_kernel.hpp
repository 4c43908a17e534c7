#pragma once

#include <memory>
#include <vector>

#include "layout/kernel.hpp"
#include "layout/layout.hpp"
#include "portable/target.hpp"

namespace minsalt::detail {

/// A kernel that is ready in about a microsecond and needs no executable memory.
std::shared_ptr<const Kernel> make_portable_kernel(std::shared_ptr<const Layout> layout,
                                                   std::vector<unsigned> prefilter_words,
                                                   const Target& target);

}  // namespace minsalt::detail
