#pragma once

#include <span>

#include "job/parsed_job.hpp"
#include "layout/kernel.hpp"
#include "layout/layout.hpp"

namespace minsalt::detail {

/// Whether the kernel's words equal Crypto++'s in every lane of every chain, in a second turn of
/// its loop, at the table's end, and for each lane of the outer program. Crypto++ catches a false
/// hit later, but nothing would ever show a missed one.
bool passes_self_test(const Kernel& kernel, const ParsedJob& parsed, const Layout& layout,
                      std::span<const unsigned> prefilter_words);

}  // namespace minsalt::detail
