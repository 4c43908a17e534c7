#pragma once

#include <cstddef>
#include <vector>

#include "layout/layout.hpp"

namespace minsalt::detail {

/// The words of the stage's head that hold bytes of the previous digest, ascending.
std::vector<std::size_t> get_variable_words(const StageLayout& stage);

/// move_digest_bits() processes whole groups of this many messages.
inline constexpr std::size_t kMoveGroupSize = 16;

/// Applies the stage's moves to `message_count` messages. `digests` has a column for each word of
/// the previous digest, and `words` gets one for each of get_variable_words(). The columns of both
/// are `stride` words apart.
void move_digest_bits(const StageLayout& stage, std::size_t digest_word_bytes,
                      const std::byte* digests, std::byte* words, std::size_t stride,
                      std::size_t message_count);

}  // namespace minsalt::detail
