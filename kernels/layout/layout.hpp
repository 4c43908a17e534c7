// Where a salt's digits fall in the message's words. Every back end works from this.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "hashes/hash_shape.hpp"
#include "job/parsed_job.hpp"

namespace minsalt::detail {

/// A hash's state after `bytes` bytes of the message, a whole number of blocks.
struct Midstate {
  std::array<std::uint64_t, kMaxStateWords> words{};
  std::size_t bytes = 0;
};

/// After the whole blocks before the salt.
Midstate hash_leading_blocks(const ParsedJob& parsed);

/// The words of the blocks that hold variable bytes. A salt or a digest has at most 64 of those, so
/// two blocks do.
using HeadWords = std::array<std::uint64_t, 2 * kMaxBlockWords>;

struct DigitPosition {
  std::size_t word;
  unsigned shift;
};

/// A padded message with one run of variable bytes: a midstate, then the head (the blocks with
/// variable bytes), then the tail (constant blocks).
struct MessageLayout {
  /// `rest` is the message after `leading.bytes`, with `variable_size` zeros from
  /// `variable_offset`.
  MessageLayout(Hash hash, const Midstate& leading, std::string rest, std::size_t variable_offset,
                std::size_t variable_size);

  HashShape shape;
  Midstate midstate;
  std::size_t head_blocks = 0;
  /// With zeros for the variable bytes.
  HeadWords head{};
  /// The offset of the first variable byte in its block.
  std::size_t first_variable_offset = 0;
  std::string tail;

  std::size_t tail_blocks() const { return tail.size() / shape.block_bytes(); }
  /// Where in `head` the variable byte `index` lies.
  DigitPosition locate_byte(std::size_t index) const;
};

/// `head[target] |= (digest[source] << shift) & mask`, where a negative `shift` shifts right.
struct BitFieldMove {
  std::size_t source;
  std::size_t target;
  int shift;
  std::uint64_t mask;
};

/// A later stage's message. Its variable bytes come from the previous digest.
struct StageLayout : MessageLayout {
  StageLayout(const ParsedStage& stage, const HashShape& previous);

  /// By ascending target.
  std::vector<BitFieldMove> moves;
};

/// The messages of every stage, for all the salts of one length. The variable bytes of the first
/// are the digits that change.
struct Layout : MessageLayout {
  Layout(const ParsedJob& parsed, const Midstate& leading, std::uint64_t salt);

  /// A binary salt's digits are pairs of bits here, so that its table can have the best length.
  std::string alphabet;
  /// The job's salts of this length.
  Range salts;
  /// The digits that change, lowest first.
  std::vector<DigitPosition> digits;
  std::vector<StageLayout> stages;

  /// The hash whose words a kernel outputs.
  const HashShape& get_last_shape() const { return stages.empty() ? shape : stages.back().shape; }
  /// The widest word of any stage, which is the word size of a traced program.
  std::size_t get_max_word_bytes() const;
  /// The blocks that one salt costs: one for the head, then the tail's and the later stages'.
  std::size_t get_block_count() const;

  /// The head's words, ascending, that hold any of the digits from `first` up to `end`.
  std::vector<std::size_t> words_of(std::size_t first, std::size_t end) const;

  /// How many numbers the lowest `count` digits can spell.
  std::uint64_t combinations(std::size_t count) const;
};

/// The word `index` of `bytes`, in the hash's byte order.
template <class Word>
Word load_word(std::string_view bytes, std::size_t index, bool big_endian) {
  Word word = 0;
  std::memcpy(&word, &bytes[index * sizeof word], sizeof word);
  return big_endian == (std::endian::native == std::endian::big) ? word : std::byteswap(word);
}

inline std::uint64_t load_word(std::string_view bytes, std::size_t index, const HashShape& shape) {
  return shape.word_bytes == 4 ? load_word<std::uint32_t>(bytes, index, shape.big_endian)
                               : load_word<std::uint64_t>(bytes, index, shape.big_endian);
}

}  // namespace minsalt::detail
