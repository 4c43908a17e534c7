// What code that does not instantiate the rounds needs to know of a hash.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "minsalt/job.hpp"

namespace minsalt::detail {

inline constexpr std::size_t kMaxStateWords = 25;
inline constexpr std::size_t kMaxBlockWords = 18;

struct HashShape {
  Hash hash;
  std::string_view name;
  /// The index in HashList.
  std::size_t index;
  std::size_t word_bytes;
  /// A block is the input of one compression: `message_words` words of the padded message, then
  /// any parameters of the hash's own.
  std::size_t block_words;
  std::size_t message_words;
  std::size_t state_words;
  std::size_t digest_bytes;
  bool big_endian;
  /// The digest's words, from the one that is known soonest.
  std::span<const unsigned> finish_order;
  std::span<const std::uint64_t> initial_state;
  /// Returns the blocks for `rest`, which is the message after its first `offset` bytes. `rest` is
  /// not empty, and `offset` is a multiple of message_bytes().
  std::string (*pad)(std::string rest, std::uint64_t offset);
  /// Advances `state` by one block.
  void (*compress)(std::span<std::uint64_t> state, std::span<const std::uint64_t> block);

  std::size_t block_bytes() const { return word_bytes * block_words; }
  std::size_t message_bytes() const { return word_bytes * message_words; }

  /// Where in its word the byte at `offset` of a message or digest lies.
  unsigned shift(std::size_t offset) const {
    const std::size_t byte = offset % word_bytes;
    return 8 * static_cast<unsigned>(big_endian ? word_bytes - 1 - byte : byte);
  }
};

/// In the order of HashList.
std::span<const HashShape> get_hash_shapes();

/// Throws std::invalid_argument if HashList lacks `hash`.
const HashShape& shape_of(Hash hash);

}  // namespace minsalt::detail
