#include "compiler/pipeline.hpp"

namespace minsalt::detail {

StagedProgram optimize_stages(const Program& traced, bool split) {
  Program linear = fold_constants(traced);
  linear = remove_dead_code(split ? split_linear(linear) : linear);
  return split_stages(remove_dead_code(fold_constants(reassociate(linear))));
}

StagedProgram optimize(const Program& traced, const Machine& machine, bool split) {
  StagedProgram staged = optimize_stages(traced, split);
  for (Program* part : {&staged.outer, &staged.table, &staged.body}) {
    *part = remove_dead_code(machine.ternary ? fuse_logic(*part) : lower(*part, machine));
  }
  return staged;
}

Listing arrange(const Program& program, const Machine& machine, std::size_t chains,
                RowSlots inputs) {
  Listing listing = allocate_registers(
      schedule(interleave(avoid_copies(program), chains, inputs), machine, chains), machine);
  listing.input_steps = {chains * inputs.table, chains * inputs.vector};
  listing.output_step = chains * program.outputs.size();
  return listing;
}

}  // namespace minsalt::detail
