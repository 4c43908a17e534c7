#include <algorithm>
#include <functional>
#include <utility>

#include "compiler/interpreter.hpp"
#include "compiler/listing.hpp"
#include "compiler/users.hpp"

namespace minsalt::detail {
namespace {

using Kind = Operand::Kind;

void swap_operands(Node& node, std::size_t i, std::size_t j) {
  std::swap(node.in[i], node.in[j]);
  if (node.op != Op::ternary) return;
  std::array<std::uint64_t, 3> truth = kOperandTruth;
  std::swap(truth[i], truth[j]);
  node.imm = evaluate(Op::ternary, truth, node.imm, 8);
}

Kind home_of_input(ValueStage stage) {
  if (stage == ValueStage::outer) return Kind::broadcast;
  return stage == ValueStage::table ? Kind::table : Kind::row_in;
}

class Allocator {
 public:
  Allocator(const Program& program, const Machine& machine)
      : program_(program),
        machine_(machine),
        users_(program),
        values_(program.size()),
        holders_(machine.registers, kNoId),
        listing_{program.bits} {
    listing_.instructions.reserve(program.size() * 3 / 2);
    for (Id id = 0; id < program.size(); ++id) {
      const Node& node = program[id];
      values_[id].uses = users_[id];
      if (node.op == Op::constant) values_[id].home = {Kind::constant, node.imm};
      if (node.op == Op::input) values_[id].home = {home_of_input(node.stage), node.imm};
    }
    for (const Id output : program.outputs) values_[output].output = true;
  }

  Listing run() {
    for (Id id = 0; id < program_.size(); ++id) {
      if (!program_[id].leaf()) compute(id);
      if (values_[id].output) store(id);
      if (values_[id].uses.empty()) release(id);
    }
    return std::move(listing_);
  }

 private:
  // A value that is read again this soon is worth a register, and not a second read from memory.
  static constexpr Id kSoon = 8;

  struct Value {
    Operand reg;
    // Where it also is, or will be loaded from.
    Operand home;
    // The users that are still to come.
    std::span<const Id> uses;
    bool output = false;
  };

  void compute(Id id) {
    Node node = program_[id];
    const std::size_t last = arity(node.op) - 1;
    // A ternary operation's first operand is best one that dies here, or else one in memory, which
    // can be loaded straight into the result.
    if (node.op == Op::ternary) {
      const auto cost = [&](Id operand) {
        const bool held = values_[operand].reg.in_register();
        if (held && values_[operand].uses.back() == id) return 0;
        return held ? 2 : 1;
      };
      swap_operands(
          node, 0,
          static_cast<std::size_t>(std::ranges::min_element(node.in, {}, cost) - node.in.begin()));
    }
    if ((commutes(node.op) || node.op == Op::ternary) && stays_in_memory(id, node.in[last - 1]) &&
        !stays_in_memory(id, node.in[last])) {
      swap_operands(node, last - 1, last);
    }

    Instruction instruction{.op = node.op, .imm = node.imm};
    const bool overwrites = node.op == Op::ternary;
    for (std::size_t i = overwrites ? 1 : 0; i <= last; ++i) {
      if (i < last || !stays_in_memory(id, node.in[i])) load(node.in[i]);
    }
    const Value& first = values_[node.in[0]];
    const bool in_place = overwrites && first.reg.in_register() && first.uses.back() == id;
    // The copy's register must not be one that the operation has yet to read.
    if (overwrites) instruction.to = in_place ? first.reg : free_register();
    for (std::size_t i = 0; i <= last; ++i) instruction.from[i] = get_operand(node.in[i]);
    if (overwrites && !in_place)
      copy(instruction.to, std::exchange(instruction.from[0], instruction.to));

    for (const Id operand : node.operands()) {
      std::span<const Id>& uses = values_[operand].uses;
      uses = uses.subspan(1);
    }
    const Operand reused = instruction.from[last];
    for (const Id operand : node.operands()) {
      if (values_[operand].uses.empty()) release(operand, /*keep_slot=*/reused);
    }
    if (!overwrites) instruction.to = free_register();
    listing_.instructions.push_back(instruction);
    if (reused.kind == Kind::spill && values_[node.in[last]].uses.empty())
      free_slots_.push_back(reused);
    hold(id, instruction.to);
  }

  bool stays_in_memory(Id user, Id operand) const {
    const Value& value = values_[operand];
    if (value.reg.in_register()) return false;
    if (!machine_.any_memory_operand &&
        (is_shift(program_[user].op) || value.home.kind == Kind::broadcast))
      return false;
    const bool whole_vector =
        value.home.kind != Kind::constant && value.home.kind != Kind::broadcast;
    return !whole_vector || value.uses.size() == 1 || value.uses[1] > user + kSoon;
  }

  void store(Id id) {
    load(id);
    for (std::size_t slot = 0; slot < program_.outputs.size(); ++slot) {
      if (program_.outputs[slot] == id) copy({Kind::row_out, slot}, values_[id].reg);
    }
  }

  Operand get_operand(Id id) const {
    return values_[id].reg.in_register() ? values_[id].reg : values_[id].home;
  }

  void load(Id id) {
    if (values_[id].reg.in_register()) return;
    hold(id, free_register());
    copy(values_[id].reg, values_[id].home);
  }

  void hold(Id id, Operand reg) {
    values_[id].reg = reg;
    holders_[reg.index] = id;
  }

  // The current operation's operands are needed soonest, so they are never the ones to leave.
  Operand free_register() {
    auto holder = std::ranges::find(holders_, kNoId);
    if (holder == holders_.end()) {
      holder =
          std::ranges::max_element(holders_, {}, [&](Id id) { return values_[id].uses.front(); });
      Value& leaving = values_[*holder];
      if (leaving.home.kind == Kind::none) {
        if (free_slots_.empty()) free_slots_.push_back({Kind::spill, listing_.spill_slots++});
        leaving.home = free_slots_.back();
        free_slots_.pop_back();
        copy(leaving.home, leaving.reg);
      }
      leaving.reg = {};
      *holder = kNoId;
    }
    return {Kind::reg, static_cast<std::size_t>(holder - holders_.begin())};
  }

  // `keep_slot` is still to be read, so a spill must not take it yet.
  void release(Id id, Operand keep_slot = {}) {
    Value& value = values_[id];
    if (value.reg.in_register()) holders_[value.reg.index] = kNoId;
    if (value.home.kind == Kind::spill && value.home != keep_slot)
      free_slots_.push_back(value.home);
    value.reg = value.home = {};
  }

  void copy(Operand to, Operand from) { listing_.instructions.push_back({Op::copy, to, {from}}); }

  const Program& program_;
  const Machine& machine_;
  Users users_;
  std::vector<Value> values_;
  std::vector<Id> holders_;
  std::vector<Operand> free_slots_;
  Listing listing_;
};

}  // namespace

Listing allocate_registers(const Program& program, const Machine& machine) {
  return Allocator(program, machine).run();
}

}  // namespace minsalt::detail
