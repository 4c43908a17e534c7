#include <algorithm>
#include <map>
#include <optional>

#include "compiler/interpreter.hpp"
#include "compiler/passes.hpp"

namespace minsalt::detail {
namespace {

// A table word as an xor of rotations of others: bit n of a word's entry stands for that word
// rotated by n. In this form terms that cancel are gone, and equal words look equal.
using Rotations = std::map<Id, std::uint64_t>;

// The value is `table ^ outer`. Either may be missing.
struct Parts {
  Id table = kNoId;
  Id outer = kNoId;
};

class Splitter {
 public:
  explicit Splitter(const Program& program) : program_(program), parts_(program.size()) {}

  Id translate(Program& result, Id id, std::span<const Id> ids) {
    const Node& node = program_[id];
    const bool linear = node.op == Op::bit_xor || node.op == Op::join || is_shift(node.op);
    if (node.stage < ValueStage::table || !linear ||
        !std::ranges::all_of(
            node.operands(), [&](Id operand) { return parts_[operand].has_value(); })) {
      const Id kept = result.push(node.renamed(ids));
      if (node.stage < ValueStage::table) parts_[id] = Parts{.outer = kept};
      if (node.stage == ValueStage::table) parts_[id] = Parts{.table = kept};
      return kept;
    }
    const Parts a = *parts_[node.in[0]];
    const Parts parts =
        is_shift(node.op) ? shifted(result, a, node) : xored(result, a, *parts_[node.in[1]]);
    parts_[id] = parts;
    // A join stays one, so that sums can still take it apart.
    if (node.op == Op::join) return result.push(node.renamed(ids));
    const Id whole = result.combine(Op::bit_xor, parts.table, parts.outer);
    return whole == kNoId ? result.constant(0) : whole;
  }

 private:
  Parts shifted(Program& result, Parts a, const Node& node) {
    if (a.outer != kNoId) a.outer = result.shift(node.op, a.outer, node.imm);
    if (a.table == kNoId) return a;
    const Id plain = result.shift(node.op, a.table, node.imm);
    if (node.op != Op::rotl) return {plain, a.outer};
    Rotations form = form_of(a.table);
    for (auto& [word, turns] : form) turns = evaluate(Op::rotl, {turns}, node.imm, result.bits);
    return {shared(form, plain), a.outer};
  }

  Parts xored(Program& result, Parts a, Parts b) {
    const Parts plain{result.combine(Op::bit_xor, a.table, b.table),
                      result.combine(Op::bit_xor, a.outer, b.outer)};
    if (a.table == kNoId || b.table == kNoId) return plain;
    Rotations form = form_of(a.table);
    for (const auto& [word, turns] : form_of(b.table)) {
      form[word] ^= turns;
      if (form[word] == 0) form.erase(word);
    }
    return {form.empty() ? kNoId : shared(form, plain.table), plain.outer};
  }

  Rotations form_of(Id word) const {
    const auto found = forms_.find(word);
    return found == forms_.end() ? Rotations{{word, 1}} : *found->second;
  }

  Id shared(const Rotations& form, Id fresh) {
    // The table words of a hash that is not linear would otherwise grow without use.
    if (form.size() > 4) return fresh;
    const auto found = words_.try_emplace(form, fresh).first;
    forms_.try_emplace(found->second, &found->first);
    return found->second;
  }

  const Program& program_;
  std::vector<std::optional<Parts>> parts_;
  std::map<Rotations, Id> words_;
  std::map<Id, const Rotations*> forms_;
};

}  // namespace

Program split_linear(const Program& program) {
  Splitter splitter(program);
  return rewrite(program, [&](Program& result, Id id, std::span<const Id> ids) {
    return splitter.translate(result, id, ids);
  });
}

}  // namespace minsalt::detail
