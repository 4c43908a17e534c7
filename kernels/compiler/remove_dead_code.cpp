#include "compiler/passes.hpp"

namespace minsalt::detail {

Program remove_dead_code(const Program& program) {
  std::vector<std::uint8_t> needed(program.size());
  for (const Id output : program.outputs) needed[output] = 1;
  for (Id id = program.size(); id-- > 0;) {
    for (const Id operand : program[id].operands()) needed[operand] |= needed[id];
  }
  return rewrite(program, [&](Program& result, Id id, std::span<const Id> ids) {
    return needed[id] ? result.push(program[id].renamed(ids)) : kNoId;
  });
}

}  // namespace minsalt::detail
