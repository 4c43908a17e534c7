#include <algorithm>
#include <optional>

#include "compiler/interpreter.hpp"
#include "compiler/passes.hpp"
#include "compiler/users.hpp"

namespace minsalt::detail {
namespace {

// A logic node as a function of up to three other nodes.
struct Cone {
  std::array<Id, 3> leaves{};
  std::size_t count = 0;

  std::span<const Id> used() const { return std::span(leaves).first(count); }

  bool add(Id id) {
    if (std::ranges::contains(used(), id)) return true;
    if (count == leaves.size()) return false;
    leaves[count++] = id;
    return true;
  }

  // With `leaf` replaced by the leaves of its own cone, if they fit.
  std::optional<Cone> absorbing(Id leaf, const Cone& inner) const {
    Cone merged;
    for (const Id id : used()) {
      for (const Id part : id == leaf ? inner.used() : std::span(&id, 1)) {
        if (!merged.add(part)) return std::nullopt;
      }
    }
    return merged;
  }
};

bool all_ones(const Program& program, Id id) {
  return program[id].op == Op::constant && program[id].imm == program.ones();
}

std::uint64_t truth_table(const Program& program, Id id, const Cone& cone) {
  const auto leaf = std::ranges::find(cone.used(), id);
  if (leaf != cone.used().end())
    return kOperandTruth[static_cast<std::size_t>(leaf - cone.used().begin())];
  if (all_ones(program, id)) return 0xff;
  std::array<std::uint64_t, 3> in{};
  const Node& node = program[id];
  for (std::size_t i = 0; i < arity(node.op); ++i) in[i] = truth_table(program, node.in[i], cone);
  return evaluate(node.op, in, node.imm, 8);
}

// Fuses into their users the nodes that have `min_uses` to `max_uses` uses.
Program fuse_by_use_count(const Program& program, std::uint32_t min_uses, std::uint32_t max_uses) {
  std::vector<Cone> cones(program.size());
  for (Id id = 0; id < program.size(); ++id) {
    if (!is_logic(program[id].op)) continue;
    for (const Id operand : program[id].operands()) {
      if (!all_ones(program, operand)) cones[id].add(operand);
    }
  }

  // A node goes only if all its users can take it in, so fusing never adds an operation.
  const Users users(program);
  const auto uses = program.use_counts();
  std::vector<std::uint8_t> gone(program.size());
  for (Id id = 0; id < program.size(); ++id) {
    const auto takes_it = [&](Id user) {
      return cones[user].count != 0 && cones[user].absorbing(id, cones[id]);
    };
    gone[id] = cones[id].count != 0 && uses[id] == users[id].size() && uses[id] >= min_uses &&
               uses[id] <= max_uses && std::ranges::all_of(users[id], takes_it);
    if (!gone[id]) continue;
    for (const Id user : users[id]) cones[user] = *cones[user].absorbing(id, cones[id]);
  }

  return rewrite(program, [&](Program& result, Id id, std::span<const Id> ids) {
    const Node& node = program[id];
    if (gone[id]) return kNoId;
    if (std::ranges::none_of(node.operands(), [&](Id operand) { return gone[operand]; })) {
      return result.push(node.renamed(ids));
    }
    const Cone& cone = cones[id];
    Node fused{.op = Op::ternary, .in = cone.leaves, .imm = truth_table(program, id, cone)};
    for (std::size_t i = cone.count; i < 3; ++i) fused.in[i] = cone.leaves[0];
    return result.push(fused.renamed(ids));
  });
}

}  // namespace

// A node with more than two users stays: Zen 5 starts two ternary operations a cycle but four
// binary ones, so turning Keccak's five theta xors a column ternary, to save one, loses a tenth of
// the speed.
Program fuse_logic(const Program& program) { return fuse_by_use_count(program, 0, 2); }

// Shared nodes go first, since one user that is already ternary would block them for all users.
Program fuse_shared_logic(const Program& program) {
  return fuse_logic(fuse_by_use_count(program, 3, ~std::uint32_t{0}));
}

}  // namespace minsalt::detail
