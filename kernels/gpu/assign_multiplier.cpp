#include "gpu/assign_multiplier.hpp"

#include <algorithm>

namespace minsalt::detail {

std::vector<bool> assign_multiplier(const Program& program, const KernelTarget& target) {
  const MultiplierShares shares = target.multiplier_shares.value_or(
      MultiplierShares{.additions = target.compute_capability >= 70 ? 1.0 : 0.0});

  // A rotation and the one addition that uses it are a single ALU instruction, LEA.HI.
  const auto use_counts = program.use_counts();
  std::vector<bool> is_fused(program.size());
  for (Id id = 0; id < program.size(); ++id) {
    if (program[id].op != Op::add) continue;
    for (const Id operand : program[id].operands()) {
      if (!is_fused[id] && program[operand].op == Op::rotl && use_counts[operand] == 1)
        is_fused[id] = is_fused[operand] = true;
    }
  }

  // Error diffusion spreads each share evenly, so that both pipes are busy throughout.
  MultiplierShares credit;
  const auto take_share = [](double& balance, double share) {
    balance += share;
    if (balance < 1) return false;
    balance -= 1;
    return true;
  };
  std::vector<bool> result(program.size());
  for (Id id = 0; id < program.size(); ++id) {
    if (is_fused[id]) continue;
    const Op op = program[id].op;
    if (op == Op::add || op == Op::join)
      result[id] = take_share(credit.additions, shares.additions);
    if (op == Op::shl || op == Op::shr) result[id] = take_share(credit.shifts, shares.shifts);
    if (op == Op::rotl) result[id] = take_share(credit.rotations, shares.rotations);
  }
  return result;
}

}  // namespace minsalt::detail
