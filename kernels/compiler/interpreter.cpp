#include "compiler/interpreter.hpp"

#include <stdexcept>

namespace minsalt::detail {

std::uint64_t evaluate(Op op, std::array<std::uint64_t, 3> in, std::uint64_t imm, unsigned bits) {
  const auto [a, b, c] = in;
  const std::uint64_t ones = ~std::uint64_t{0} >> (64 - bits);
  switch (op) {
    case Op::copy:
      return a;
    case Op::rotl:
      return (a << imm | a >> (bits - imm) % bits) & ones;
    case Op::shl:
      return a << imm & ones;
    case Op::shr:
      return a >> imm;
    case Op::funnel:
      return imm == 0 ? a : (a << imm | b >> (bits - imm)) & ones;
    case Op::add_carry:
      return (a + (((b + c) & ones) < b ? 1 : 0)) & ones;
    case Op::add:
      return (a + b) & ones;
    case Op::bit_and:
      return a & b;
    case Op::bit_or:
      return a | b;
    case Op::bit_xor:
    case Op::join:
      return a ^ b;
    case Op::and_not:
      return ~a & b;
    case Op::ternary: {
      std::uint64_t result = 0;
      for (unsigned row = 0; row < 8; ++row) {
        if (imm >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
      }
      return result & ones;
    }
    case Op::constant:
    case Op::input:
      break;
  }
  throw std::logic_error("a leaf has no operands to evaluate");
}

std::vector<std::uint64_t> interpret(
    const Program& program, const std::function<std::uint64_t(ValueStage, std::size_t)>& input) {
  std::vector<std::uint64_t> values;
  for (const Node& node : program.nodes) {
    if (node.leaf()) {
      values.push_back(node.op == Op::input ? input(node.stage, node.imm) : node.imm);
    } else {
      const auto [a, b, c] = node.in;
      values.push_back(
          evaluate(node.op, {values[a], values[b], values[c]}, node.imm, program.bits));
    }
  }
  std::vector<std::uint64_t> outputs;
  outputs.reserve(program.outputs.size());
  for (const Id output : program.outputs) outputs.push_back(values[output]);
  return outputs;
}

}  // namespace minsalt::detail
