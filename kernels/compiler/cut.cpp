#include <algorithm>

#include "compiler/passes.hpp"
#include "compiler/pressure.hpp"
#include "layout/rows.hpp"

namespace minsalt::detail {
namespace {

// Where each piece ends: at equal shares of the operations, moved back a little to where the fewest
// values are live.
std::vector<Id> piece_ends(const Program& program, std::size_t most) {
  constexpr std::ptrdiff_t kLeeway = 48;
  const std::size_t total = program.operations();
  const std::size_t pieces = divide_up(total, most);
  const std::vector<int> live = register_pressure(program);
  std::vector<Id> ends;
  std::size_t seen = 0;
  for (Id id = 0; id < program.size() && ends.size() + 1 < pieces; ++id) {
    if (program[id].leaf() || ++seen < total * (ends.size() + 1) / pieces) continue;
    const std::ptrdiff_t earliest =
        std::max<std::ptrdiff_t>(id - kLeeway, ends.empty() ? 0 : ends.back());
    ends.push_back(
        static_cast<Id>(std::min_element(live.begin() + earliest, live.begin() + id + 1) -
                        live.begin()) +
        1);
  }
  ends.push_back(program.size());
  return ends;
}

}  // namespace

std::vector<Program> cut(const Program& program, std::size_t most) {
  std::vector<Id> last_use(program.size());
  // The slot in which a value reaches the current piece.
  std::vector<Id> slots(program.size(), kNoId);
  for (Id id = 0; id < program.size(); ++id) {
    const Node& node = program[id];
    for (const Id operand : node.operands()) last_use[operand] = id;
    if (node.op == Op::input && node.stage == ValueStage::vector)
      slots[id] = static_cast<Id>(node.imm);
  }
  for (const Id output : program.outputs) last_use[output] = program.size();

  std::vector<Program> pieces;
  Id begin = 0;
  for (const Id end : piece_ends(program, most)) {
    Program& piece = pieces.emplace_back(program.bits);
    std::vector<Id> ids(program.size(), kNoId);
    const auto read = [&](Id id) {
      if (ids[id] == kNoId)
        ids[id] = slots[id] == kNoId ? piece.push(program[id])
                                     : piece.input(ValueStage::vector, slots[id]);
      return ids[id];
    };
    for (Id id = begin; id < end; ++id) {
      if (program[id].leaf()) continue;
      std::ranges::for_each(program[id].operands(), read);
      ids[id] = piece.push(program[id].renamed(ids));
    }
    if (end == program.size()) {
      for (const Id output : program.outputs) piece.outputs.push_back(read(output));
      break;
    }
    for (Id id = 0; id < program.size(); ++id) {
      const bool carried = program[id].leaf() ? slots[id] != kNoId : id < end;
      if (!carried || last_use[id] < end) continue;
      piece.outputs.push_back(read(id));
      slots[id] = static_cast<Id>(piece.outputs.size() - 1);
    }
    begin = end;
  }
  return pieces;
}

}  // namespace minsalt::detail
