#include <algorithm>
#include <utility>

#include "compiler/passes.hpp"

namespace minsalt::detail {
namespace {

class Regrouper {
 public:
  explicit Regrouper(const Program& program) : program_(program), inner_(program.size()) {
    const auto uses = program.use_counts();
    for (const Node& node : program.nodes) {
      if (!regroups(node)) continue;
      for (const Id id : node.operands()) {
        inner_[id] = uses[id] == 1 && regroups(program[id]) && program[id].op == node.op;
      }
    }
  }

  // Inner nodes are copied too. They are dead if their tree is rebuilt.
  Id translate(Program& result, Id id, std::span<const Id> ids) {
    const Node& node = program_[id];
    if (!regroups(node) || inner_[id]) return result.push(node.renamed(ids));
    terms_.clear();
    gather(id, ids);
    const auto slow = std::ranges::count_if(terms_, [&](Id term) {
      return result[term].stage != ValueStage::vector || has_two_stages(result, term, node.op);
    });
    // The shape of a logic tree decides what fuses, so it stays unless there is something to gain.
    if (slow < 2 && node.op == Op::bit_xor) return result.push(node.renamed(ids));
    return rebuild(result, node.op, slow >= 2);
  }

 private:
  static bool regroups(const Node& node) {
    return node.stage == ValueStage::vector && (node.op == Op::add || node.op == Op::bit_xor);
  }

  // Whether the node is `table op outer`.
  static bool has_two_stages(const Program& result, Id id, Op op) {
    const Node& node = result[id];
    return (node.op == op || node.op == Op::join) && node.stage == ValueStage::vector &&
           result[node.in[0]].stage != ValueStage::vector &&
           result[node.in[1]].stage != ValueStage::vector;
  }

  void gather(Id root, std::span<const Id> ids) {
    for (const Id id : program_[root].operands()) {
      if (inner_[id]) {
        gather(id, ids);
      } else {
        terms_.push_back(ids[id]);
      }
    }
  }

  Id rebuild(Program& result, Op op, bool take_apart) {
    std::array<Id, 3> by_stage{kNoId, kNoId, kNoId};
    auto& [constants, outer, table] = by_stage;
    const auto set_aside = [&](Id term) {
      Id& group = by_stage[std::to_underlying(result[term].stage)];
      group = result.combine(op, group, term);
    };
    std::erase_if(terms_, [&](Id term) {
      const Node node = result[term];
      if (node.stage != ValueStage::vector) {
        set_aside(term);
      } else if (take_apart && has_two_stages(result, term, op)) {
        std::ranges::for_each(node.operands(), set_aside);
      } else {
        return false;
      }
      return true;
    });
    Id& with_constants = outer == kNoId && table != kNoId ? table : outer;
    with_constants = result.combine(op, with_constants, constants);

    measure_depths(result);
    std::ranges::sort(terms_, {}, [&](Id term) { return std::pair(depths_[term], term); });
    // These two are in memory, so they join the earliest vector and hold no register meanwhile.
    terms_.insert(terms_.begin() + (terms_.empty() ? 0 : 1), {table, outer});
    return std::ranges::fold_left(terms_, kNoId,
                                  [&](Id sum, Id term) { return result.combine(op, sum, term); });
  }

  // The longest chain of vector operations that leads to each node.
  void measure_depths(const Program& result) {
    while (depths_.size() < result.size()) {
      const Node& node = result.nodes[depths_.size()];
      std::uint32_t depth = 0;
      for (const Id id : node.operands()) depth = std::max(depth, depths_[id] + 1);
      depths_.push_back(node.stage == ValueStage::vector ? depth : 0);
    }
  }

  const Program& program_;
  // Whether a node's only user is a like operation, whose terms its own operands then are.
  std::vector<std::uint8_t> inner_;
  std::vector<Id> terms_;
  std::vector<std::uint32_t> depths_;
};

}  // namespace

Program reassociate(const Program& program) {
  Regrouper regrouper(program);
  return rewrite(program, [&](Program& result, Id id, std::span<const Id> ids) {
    return regrouper.translate(result, id, ids);
  });
}

}  // namespace minsalt::detail
