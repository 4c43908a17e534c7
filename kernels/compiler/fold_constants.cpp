#include <algorithm>
#include <bit>
#include <utility>

#include "compiler/interpreter.hpp"
#include "compiler/passes.hpp"

namespace minsalt::detail {
namespace {

// Finds a node's equal. The standard containers allocate for each entry, which here would be most
// of the time that a compile takes.
class NodeSet {
 public:
  explicit NodeSet(std::size_t most) : slots_(std::bit_ceil(2 * most + 2), kNoId) {}

  Id share(Program& program, const Node& node) {
    std::uint64_t hash = node.imm + (std::uint64_t{std::to_underlying(node.op)} << 8);
    for (const Id id : node.in) hash = (hash ^ hash >> 32 ^ id) * 0x9e37'79b9'7f4a'7c15;
    for (std::size_t slot = hash >> 32;; ++slot) {
      Id& id = slots_[slot & (slots_.size() - 1)];
      if (id == kNoId) id = program.push(node);
      if (program[id] == node) return id;
    }
  }

 private:
  std::vector<Id> slots_;
};

// The operand or the constant that an operation comes to, or else the operation itself.
Node simplified(const Program& program, Node node) {
  const auto constant = [&](Id id) { return program[id].op == Op::constant; };
  auto& [a, b, c] = node.in;
  if (std::ranges::all_of(node.operands(), constant)) {
    return {.imm = evaluate(node.op, {program[a].imm, program[b].imm, program[c].imm}, node.imm,
                            program.bits)};
  }
  const auto is_zero = [&](Id id) { return constant(id) && program[id].imm == 0; };
  if ((is_shift(node.op) || node.op == Op::funnel) && node.imm == 0) return program[a];
  if (node.op == Op::add_carry && (is_zero(b) || is_zero(c))) return program[a];
  if (node.op == Op::funnel) {
    if (a == b || is_zero(b)) {
      node = {.op = a == b ? Op::rotl : Op::shl, .in = {a}, .imm = node.imm};
    } else if (is_zero(a)) {
      node = {.op = Op::shr, .in = {b}, .imm = program.bits - node.imm};
    }
  }
  if (commutes(node.op)) {
    if (std::pair(constant(a), a) > std::pair(constant(b), b)) std::swap(a, b);
    if (a == b && node.op == Op::bit_xor) return {};
    if (a == b && (node.op == Op::bit_and || node.op == Op::bit_or)) return program[a];
    if (is_zero(b)) return program[node.op == Op::bit_and ? b : a];
    if (constant(b) && program[b].imm == program.ones()) {
      if (node.op == Op::bit_and) return program[a];
      if (node.op == Op::bit_or) return program[b];
    }
  }
  node.stage = program.stage_of(node);
  return node;
}

}  // namespace

Program fold_constants(const Program& program) {
  NodeSet known(program.size());
  return rewrite(program, [&](Program& result, Id id, std::span<const Id> ids) {
    const Node& node = program[id];
    return known.share(result, node.leaf() ? node : simplified(result, node.renamed(ids)));
  });
}

}  // namespace minsalt::detail
