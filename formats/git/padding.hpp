// Where a commit object holds its padding.
#pragma once

#include <string>
#include <string_view>

namespace minsalt::detail {

/// The only bytes that every viewer of a commit, and every checker of a signature, ignores.
inline constexpr std::string_view kPaddingAlphabet = " \t";
/// Enough for every 64-bit salt, so that the object's length, which is hashed too, never changes.
inline constexpr unsigned kMinPaddingWidth = 64;

struct CommitParts {
  std::string before_padding;
  std::string after_padding;
};

/// Splits `object` at the position for its padding, and removes earlier padding, so that a padded
/// object splits as the original does. Throws std::invalid_argument for a truncated header.
CommitParts split_commit(std::string_view object);

}  // namespace minsalt::detail
