#pragma once

#include <numeric>
#include <vector>

#include "compiler/program.hpp"

namespace minsalt::detail {

/// How many computed values are live just after each node. Leaves stay in memory, so they do not
/// count.
inline std::vector<int> register_pressure(const Program& program) {
  std::vector<int> change(program.size());
  std::vector<std::uint8_t> read_later(program.size());
  for (Id id = program.size(); id-- > 0;) {
    if (read_later[id]) ++change[id];
    for (const Id operand : program[id].operands()) {
      if (program[operand].leaf() || read_later[operand]) continue;
      read_later[operand] = 1;
      --change[id];
    }
  }
  std::partial_sum(change.begin(), change.end(), change.begin());
  return change;
}

}  // namespace minsalt::detail
