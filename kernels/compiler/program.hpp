// The compiler's representation: straight-line code on words, each value defined once.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace minsalt::detail {

enum class Op : std::uint8_t {
  constant,  ///< The value `imm`.
  input,     ///< The slot `imm` of its stage's inputs.
  copy,      ///< Only in allocated code: a move, load or store.
  rotl,      ///< By `imm` bits, as are the shifts.
  shl,
  shr,
  funnel,     ///< The high word of the double word (a, b) after a left shift by `imm`. GPUs only.
  add_carry,  ///< a plus the carry out of b + c. GPUs only.
  add,
  bit_and,
  bit_or,
  bit_xor,
  join,     ///< Of words that have no set bit in common, so it is their sum and their xor.
  and_not,  ///< ~a & b
  ternary,  ///< Each result bit is bit 4a + 2b + c of `imm`.
};

/// How often a value changes. An operation's stage is the bitwise or of its operands' stages.
enum class ValueStage : std::uint8_t {
  job = 0,     ///< Never.
  outer = 1,   ///< With the high digits: the same in every lane.
  table = 2,   ///< With the low digits: the same for every outer number.
  vector = 3,  ///< With both.
};

using Id = std::uint32_t;
inline constexpr Id kNoId = ~Id{0};

constexpr std::size_t arity(Op op) {
  if (op <= Op::input) return 0;
  if (op <= Op::shr) return 1;
  return op == Op::ternary || op == Op::add_carry ? 3 : 2;
}

constexpr bool is_shift(Op op) { return op >= Op::rotl && op <= Op::shr; }
constexpr bool is_logic(Op op) { return op >= Op::bit_and; }
constexpr bool commutes(Op op) { return op >= Op::add && op <= Op::join; }

struct Node {
  Op op = Op::constant;
  ValueStage stage = ValueStage::job;
  std::array<Id, 3> in{};
  std::uint64_t imm = 0;

  bool leaf() const { return arity(op) == 0; }
  std::span<const Id> operands() const { return {in.data(), arity(op)}; }
  bool operator==(const Node&) const = default;

  /// This node with each operand replaced by its entry in `ids`.
  Node renamed(std::span<const Id> ids) const {
    Node node = *this;
    for (std::size_t i = 0; i < arity(op); ++i) node.in[i] = ids[in[i]];
    return node;
  }
};

/// Operands come before their users. Output n goes to slot n.
struct Program {
  unsigned bits = 32;
  std::vector<Node> nodes;
  std::vector<Id> outputs;

  const Node& operator[](Id id) const { return nodes[id]; }
  Id size() const { return static_cast<Id>(nodes.size()); }
  std::uint64_t ones() const { return ~std::uint64_t{0} >> (64 - bits); }

  ValueStage stage_of(const Node& node) const {
    unsigned stage = node.leaf() ? static_cast<unsigned>(node.stage) : 0;
    for (const Id id : node.operands()) stage |= static_cast<unsigned>(nodes[id].stage);
    return static_cast<ValueStage>(stage);
  }

  /// Sets the stage of a node that has operands.
  Id push(Node node) {
    node.stage = stage_of(node);
    nodes.push_back(node);
    return size() - 1;
  }

  Id constant(std::uint64_t value) { return push({.imm = value}); }
  Id input(ValueStage stage, std::uint64_t slot) { return push({Op::input, stage, {}, slot}); }
  Id shift(Op op, Id a, std::uint64_t count) { return push({.op = op, .in = {a}, .imm = count}); }
  Id binary(Op op, Id a, Id b) { return push({.op = op, .in = {a, b}}); }

  /// `a op b`, where either may be missing.
  Id combine(Op op, Id a, Id b) {
    if (a == kNoId || b == kNoId) return a == kNoId ? b : a;
    return binary(op, a, b);
  }

  /// How many operands and outputs name each node.
  std::vector<std::uint32_t> use_counts() const;
  /// The nodes that are not leaves.
  std::size_t operations() const;
};

/// The slots in one row of each of the inputs that differ from lane to lane.
struct RowSlots {
  std::size_t table = 0;
  std::size_t vector = 0;
};

/// Builds a program node by node. `translate(result, id, ids)` returns what stands for the old node
/// `id` in `result`, given the same for all earlier nodes in `ids`.
Program rewrite(const Program& program, const auto& translate) {
  Program result{program.bits};
  result.nodes.reserve(program.size());
  std::vector<Id> ids(program.size(), kNoId);
  for (Id id = 0; id < program.size(); ++id)
    ids[id] = translate(result, id, std::span<const Id>(ids));
  for (const Id output : program.outputs) result.outputs.push_back(ids[output]);
  return result;
}

/// The same nodes in another order, in which operands still come first.
Program reorder(const Program& program, std::span<const Id> order);

}  // namespace minsalt::detail
