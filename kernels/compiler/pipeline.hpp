// The passes in their order.
#pragma once

#include <cstddef>

#include "compiler/listing.hpp"
#include "compiler/passes.hpp"

namespace minsalt::detail {

/// From a trace to the least work for each stage, for any processor. Splitting linear operations
/// trades them for words of the table, so it is left out where that would be too large.
StagedProgram optimize_stages(const Program& traced, bool split = true);

/// The result of optimize_stages() in the machine's operations.
StagedProgram optimize(const Program& traced, const Machine& machine, bool split = true);

/// From one stage to code that works on `chains` rows at a time, whose slots `inputs` counts.
Listing arrange(const Program& program, const Machine& machine, std::size_t chains,
                RowSlots inputs);

}  // namespace minsalt::detail
