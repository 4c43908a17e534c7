#include <algorithm>
#include <cmath>

#include "compiler/passes.hpp"
#include "compiler/pressure.hpp"

namespace minsalt::detail {

std::size_t chains_needed(const Program& program, const Machine& machine) {
  std::vector<std::size_t> depths(program.size());
  std::size_t longest = 1;
  for (Id id = 0; id < program.size(); ++id) {
    for (const Id operand : program[id].operands())
      depths[id] = std::max(depths[id], depths[operand] + 1);
    longest = std::max(longest, depths[id]);
  }
  // While one chain waits for its longest path, the machine could issue this many chains' work.
  const double idle = static_cast<double>(longest * machine.latency * machine.issue_width) /
                      static_cast<double>(std::max(program.operations(), longest));
  // Operations also wait for each other's ports, so it takes more; the margin is measured.
  const bool is_latency_bound = idle > 0.5 * machine.latency;
  return is_latency_bound ? std::min<std::size_t>(std::lround(1.6 * idle + 0.5), 9) : 1;
}

Program interleave(const Program& program, std::size_t chains, RowSlots inputs) {
  // A turn is a few operations among many chains, and longer among few, which then spill less.
  const auto shortest_turn = static_cast<Id>(std::max<std::size_t>(4, 96 / (chains * chains)));
  Program result{program.bits};
  result.nodes.reserve(chains * program.size());
  std::vector<std::vector<Id>> ids(chains, std::vector<Id>(program.size()));
  const auto copy = [&](std::size_t chain, Id id) {
    Node node = program[id].renamed(ids[chain]);
    const bool shared = node.leaf() && node.stage < ValueStage::table;
    if (node.op == Op::input && !shared)
      node.imm += chain * (node.stage == ValueStage::table ? inputs.table : inputs.vector);
    ids[chain][id] = shared && chain > 0 ? ids[0][id] : result.push(node);
  };

  const std::vector<int> live = register_pressure(program);
  for (Id begin = 0; begin < program.size();) {
    const auto earliest = live.begin() + std::min(begin + shortest_turn, program.size()) - 1;
    const auto latest = live.begin() + std::min(begin + 2 * shortest_turn, program.size());
    const auto end = static_cast<Id>(std::min_element(earliest, latest) - live.begin()) + 1;
    for (std::size_t chain = 0; chain < chains; ++chain) {
      for (Id id = begin; id < end; ++id) copy(chain, id);
    }
    begin = end;
  }
  for (const std::vector<Id>& chain : ids) {
    for (const Id output : program.outputs) result.outputs.push_back(chain[output]);
  }
  return result;
}

}  // namespace minsalt::detail
