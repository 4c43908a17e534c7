#pragma once

#include <string>

namespace minsalt::detail {

/// The Job::mask of the addresses with exactly these Uniswap v4 hook flags. Throws
/// std::invalid_argument if there are bits beyond the 14 flags, or Uniswap rejects them.
std::string make_hook_mask(unsigned flags);

}  // namespace minsalt::detail
