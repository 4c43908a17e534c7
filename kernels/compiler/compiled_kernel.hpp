#pragma once

#include <memory>

#include "compiler/emitter.hpp"
#include "compiler/plan.hpp"
#include "layout/kernel.hpp"

namespace minsalt::detail {

/// Emits the plan's code and builds its tables. The result is not yet tested: see self_test.hpp.
std::shared_ptr<const Kernel> make_compiled_kernel(std::shared_ptr<const Layout> layout,
                                                   const Plan& plan, const Emitter& emitter);

}  // namespace minsalt::detail
