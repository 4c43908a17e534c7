#include "gpu/split_words.hpp"

#include <array>
#include <stdexcept>
#include <tuple>

#include "compiler/passes.hpp"

namespace minsalt::detail {
namespace {

// Bits `parity`, `parity` + 2, `parity` + 4 and so on.
std::uint32_t extract_alternate_bits(std::uint64_t word, std::size_t parity) {
  word = word >> parity & 0x5555'5555'5555'5555;
  word = (word | word >> 1) & 0x3333'3333'3333'3333;
  word = (word | word >> 2) & 0x0f0f'0f0f'0f0f'0f0f;
  word = (word | word >> 4) & 0x00ff'00ff'00ff'00ff;
  word = (word | word >> 8) & 0x0000'ffff'0000'ffff;
  return static_cast<std::uint32_t>(word | word >> 16);
}

std::uint32_t extract_part(std::uint64_t word, std::size_t part, WordFormat format) {
  return format == WordFormat::interleaved ? extract_alternate_bits(word, part)
                                           : static_cast<std::uint32_t>(word >> 32 * part);
}

// The two device words of one value.
using IdPair = std::array<Id, 2>;

IdPair shift_interleaved(Program& result, const Node& node, IdPair operand) {
  IdPair parts;
  for (std::size_t parity = 0; parity < 2; ++parity) {
    // An odd count exchanges the parts, and moves one of them a bit further than the other.
    const Id source = operand[(parity + node.imm) % 2];
    const std::uint64_t count = (node.imm + (node.op == Op::shr ? parity : 1 - parity)) / 2;
    parts[parity] = count == 32 && node.op != Op::rotl ? result.constant(0)
                                                       : result.shift(node.op, source, count % 32);
  }
  return parts;
}

// Each shift is a window of two words into a sequence of four, lowest first.
IdPair shift_halves(Program& result, const Node& node, IdPair operand) {
  const auto [low, high] = operand;
  const Id zero = result.constant(0);
  if (node.imm == 0) return operand;
  const std::array<Id, 4> words{node.op == Op::shl ? zero : low, node.op == Op::shl ? zero : high,
                                node.op == Op::shr ? zero : low, node.op == Op::shr ? zero : high};
  const std::uint64_t left_count = node.op == Op::shr ? 64 - node.imm : node.imm;
  IdPair parts;
  for (std::size_t part = 0; part < 2; ++part) {
    const std::size_t upper = 2 + part - left_count / 32;
    parts[part] = result.push(
        {.op = Op::funnel, .in = {words[upper], words[upper - 1]}, .imm = left_count % 32});
  }
  return parts;
}

IdPair add_halves(Program& result, IdPair a, IdPair b) {
  // The high half comes first, so that a generator can compute both with one 64-bit addition.
  const Id high =
      result.push({.op = Op::add_carry, .in = {result.binary(Op::add, a[1], b[1]), a[0], b[0]}});
  return {result.binary(Op::add, a[0], b[0]), high};
}

}  // namespace

Program split_words(const Program& program, WordFormat format) {
  if (format == WordFormat::native) return program;
  Program result;
  std::array<std::vector<Id>, 2> ids;
  for (std::vector<Id>& part : ids) part.resize(program.size());
  const auto get_parts = [&](Id id) { return IdPair{ids[0][id], ids[1][id]}; };
  const auto split_node = [&](const Node& node) {
    const bool is_interleaved = format == WordFormat::interleaved;
    if (is_shift(node.op))
      return (is_interleaved ? shift_interleaved : shift_halves)(result, node,
                                                                 get_parts(node.in[0]));
    if (node.op == Op::add) {
      if (is_interleaved) throw std::logic_error("split_words: addition of interleaved words");
      return add_halves(result, get_parts(node.in[0]), get_parts(node.in[1]));
    }
    IdPair parts;
    for (std::size_t part = 0; part < 2; ++part) {
      Node copy = node.renamed(ids[part]);
      if (node.op == Op::constant) copy.imm = extract_part(node.imm, part, format);
      if (node.op == Op::input) copy.imm = 2 * node.imm + part;
      parts[part] = result.push(copy);
    }
    return parts;
  };
  for (Id id = 0; id < program.size(); ++id)
    std::tie(ids[0][id], ids[1][id]) = split_node(program[id]);
  for (const Id output : program.outputs) result.outputs.append_range(get_parts(output));
  return remove_dead_code(fold_constants(result));
}

void append_split_word(DeviceWords& words, std::uint64_t word, WordFormat format) {
  for (std::size_t part = 0; part < get_device_word_count(format); ++part)
    words.push_back(extract_part(word, part, format));
}

}  // namespace minsalt::detail
