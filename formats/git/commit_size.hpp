#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include "minsalt/git.hpp"

namespace minsalt::detail {

/// More than the padding ever takes, so that a padded commit can be padded anew.
inline constexpr std::size_t kRoomForPadding = 256;

/// Throws std::invalid_argument if `bytes` is more than the limit with `room` to spare.
inline void check_commit_size(std::size_t bytes, std::size_t room = 0) {
  if (bytes <= kMaxCommitBytes + room) return;
  throw std::invalid_argument("the commit exceeds the limit of " + std::to_string(kMaxCommitBytes) +
                              " bytes");
}

}  // namespace minsalt::detail
