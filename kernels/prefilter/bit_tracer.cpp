#include "prefilter/bit_tracer.hpp"

#include <utility>

namespace minsalt::detail {

std::map<Id, std::uint64_t> BitTracer::get_masks(std::span<const BitLocation> bits) {
  std::map<Id, std::uint64_t> masks;
  for (const BitLocation& bit : bits) masks[bit.node] |= std::uint64_t{1} << bit.index;
  return masks;
}

Id BitTracer::gather(std::span<const Move> moves, std::uint64_t defined_mask) {
  // The target bits for each source node and distance to the left.
  std::map<std::pair<Id, int>, std::uint64_t> groups;
  for (const auto& [source, target_index] : moves) {
    const std::uint64_t target = std::uint64_t{1} << target_index;
    groups[{source.node, static_cast<int>(target_index) - static_cast<int>(source.index)}] |=
        target;
    defined_mask |= target;
  }
  Id result = program_.constant(0);
  for (const auto& [source, mask] : groups) {
    const auto [node, distance] = source;
    const auto count = static_cast<unsigned>(distance < 0 ? -distance : distance);
    Id word = program_.shift(distance < 0 ? Op::shr : Op::shl, node, count);
    const std::uint64_t nonzero_mask =
        distance < 0 ? program_.ones() >> count : program_.ones() << count & program_.ones();
    if ((nonzero_mask & defined_mask) != mask) word = apply_constant(Op::bit_and, word, mask);
    result = program_.binary(Op::bit_xor, result, word);
  }
  return result;
}

BitList BitTracer::combine_or(const BitList& first, const BitList& second) {
  std::map<Id, std::vector<Move>> moves;
  for (std::size_t i = 0; i < first.size(); ++i)
    moves[first[i].node].emplace_back(second[i], first[i].index);
  std::map<Id, Id> results;
  for (const auto& [node, node_moves] : moves)
    results[node] = program_.binary(Op::bit_or, node, gather(node_moves, 0));
  BitList bits = first;
  for (BitLocation& bit : bits) bit.node = results[bit.node];
  return bits;
}

BitList BitTracer::reduce_or(BitList bits, std::size_t group_size) {
  for (; group_size > 1; group_size /= 2) {
    BitList even;
    BitList odd;
    for (std::size_t i = 0; i < bits.size(); ++i) (i % 2 == 0 ? even : odd).push_back(bits[i]);
    bits = combine_or(odd, even);
  }
  return bits;
}

BitList BitTracer::invert(BitList bits, std::span<const BitLocation> inverted) {
  std::map<Id, Id> results;
  for (const auto& [node, mask] : get_masks(inverted))
    results[node] = apply_constant(Op::bit_xor, node, mask);
  for (BitLocation& bit : bits) {
    if (results.contains(bit.node)) bit.node = results[bit.node];
  }
  return bits;
}

}  // namespace minsalt::detail
