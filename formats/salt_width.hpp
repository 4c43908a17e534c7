// Where a format leaves the salt's width free, the width decides how fast the kernels run.
#pragma once

#include <cstddef>
#include <functional>

namespace minsalt::detail {

/// The width, from `least` to 64 more, at which SHA-1 and SHA-256 have least to do for each salt.
/// `bytes_before` gives the length of the text before a salt of some width.
unsigned fastest_width(unsigned least, const std::function<std::size_t(unsigned)>& bytes_before,
                       std::size_t bytes_after);

}  // namespace minsalt::detail
