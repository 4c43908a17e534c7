#include "compiler/passes.hpp"

namespace minsalt::detail {
namespace {

// The x of a node that is ~x.
Id inverted(const Program& program, Id id) {
  const Node& node = program[id];
  if (node.op != Op::bit_xor) return kNoId;
  const Node& mask = program[node.in[1]];
  return mask.op == Op::constant && mask.imm == program.ones() ? node.in[0] : kNoId;
}

}  // namespace

Program lower(const Program& program, const Machine& machine) {
  return rewrite(program, [&](Program& result, Id id, std::span<const Id> ids) {
    const Node node = program[id].renamed(ids);
    const Id a = node.in[0];
    if (node.op == Op::rotl && node.imm % machine.rotate_unit != 0) {
      // More ports can add than can shift.
      const Id high =
          node.imm == 1 ? result.binary(Op::add, a, a) : result.shift(Op::shl, a, node.imm);
      return result.binary(Op::join, high, result.shift(Op::shr, a, program.bits - node.imm));
    }
    for (std::size_t side = 0; node.op == Op::bit_and && side < 2; ++side) {
      const Id plain = inverted(result, node.in[side]);
      if (plain != kNoId) return result.binary(Op::and_not, plain, node.in[1 - side]);
    }
    return result.push(node);
  });
}

}  // namespace minsalt::detail
