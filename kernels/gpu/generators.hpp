// The GPU code generators. Each prints the kernel that gpu_plan.hpp and kernel_arguments.hpp
// describe. They see only programs, so no byte of a job can reach the source except as a number.
#pragma once

#include <string>

#include "gpu/gpu_plan.hpp"

namespace minsalt::detail {

/// OpenCL C 1.2. The plan must have no ternary operations.
std::string generate_opencl(const GpuPlan& plan);

/// PTX for compute capability 5.0 and later.
std::string generate_ptx(const GpuPlan& plan, const KernelTarget& target);

}  // namespace minsalt::detail
