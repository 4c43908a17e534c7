#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "compiler/program.hpp"

namespace minsalt::detail {

/// A bit of a program's node. Index 0 is the lowest.
struct BitLocation {
  Id node = kNoId;
  unsigned index = 0;
};

using BitList = std::vector<BitLocation>;

/// Traces operations on lists of single bits as word operations: bits that move by the same
/// distance share a shift. So one description serves any word size, byte order and bit order.
class BitTracer {
 public:
  /// `source` goes to bit `target_index` of the result.
  struct Move {
    BitLocation source;
    unsigned target_index = 0;
  };

  explicit BitTracer(Program& program) : program_(program) {}

  /// The bits of `bits` in each of their nodes.
  static std::map<Id, std::uint64_t> get_masks(std::span<const BitLocation> bits);

  /// A word with the xor of the moved bits. Its bits in `defined_mask` that no move sets are zero,
  /// and the others have any value.
  Id gather(std::span<const Move> moves, std::uint64_t defined_mask);

  /// The element-wise or. Each result has the index of its element of `first`.
  BitList combine_or(const BitList& first, const BitList& second);

  /// The or of each `group_size` consecutive bits, a power of 2, at the index of the group's last.
  BitList reduce_or(BitList bits, std::size_t group_size);

  /// `bits` with those in `inverted` complemented.
  BitList invert(BitList bits, std::span<const BitLocation> inverted);

  Id apply_constant(Op op, Id word, std::uint64_t constant) {
    return program_.binary(op, word, program_.constant(constant));
  }
  Id complement(Id word) { return apply_constant(Op::bit_xor, word, program_.ones()); }

 private:
  Program& program_;
};

}  // namespace minsalt::detail
