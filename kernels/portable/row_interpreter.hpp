#pragma once

#include <memory>

#include "compiler/emitter.hpp"
#include "compiler/program.hpp"
#include "layout/rows.hpp"

namespace minsalt::detail {

/// Runs `program` over rows as an emitter's routine would, for back ends that have no emitter. Each
/// operation runs on many lanes at once, which amortizes its dispatch. The program may have shifts,
/// additions, and, or and xor, vector inputs in rows of the format `input`, and outer input 0.
std::unique_ptr<const Routine> make_row_interpreter(const Program& program, Rows::Format input);

}  // namespace minsalt::detail
