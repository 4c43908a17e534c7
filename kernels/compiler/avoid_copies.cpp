#include <algorithm>

#include "compiler/passes.hpp"
#include "compiler/users.hpp"

namespace minsalt::detail {

Program avoid_copies(const Program& program) {
  const Users users(program);
  std::vector<Id> order;
  std::vector<std::uint8_t> placed(program.size());
  const auto place = [&](Id id) {
    if (!placed[id]) order.push_back(id);
    placed[id] = 1;
  };
  for (Id id = 0; id < program.size(); ++id) {
    if (program[id].leaf()) place(id);
  }

  for (Id id = 0; id < program.size(); ++id) {
    const Node& node = program[id];
    if (node.op != Op::ternary || placed[id]) {
      place(id);
      continue;
    }
    Id mover = kNoId;
    for (const Id operand : node.operands()) {
      const auto waits = [&](Id user) { return user != id && !placed[user]; };
      const auto others = std::ranges::count_if(users[operand], waits);
      if (program[operand].leaf()) continue;
      if (others == 0) {
        mover = kNoId;
        break;
      }
      const Id other = *std::ranges::find_if(users[operand], waits);
      if (others == 1 && program[other].op != Op::ternary &&
          std::ranges::all_of(program[other].operands(),
                              [&](Id needed) { return placed[needed]; })) {
        mover = std::min(mover, other);
      }
    }
    if (mover != kNoId) place(mover);
    place(id);
  }
  return reorder(program, order);
}

}  // namespace minsalt::detail
