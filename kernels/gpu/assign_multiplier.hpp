// Since Volta, an NVIDIA GPU runs logic, shifts and additions on one pipe, the ALU, and integer
// multiplications on another, which a hash leaves idle. Each accepts a warp every second cycle.
#pragma once

#include <vector>

#include "compiler/program.hpp"
#include "minsalt/detail/gpu_kernel.hpp"

namespace minsalt::detail {

/// For each node of `program`, whether it is to be written as a multiplication.
std::vector<bool> assign_multiplier(const Program& program, const KernelTarget& target);

}  // namespace minsalt::detail
