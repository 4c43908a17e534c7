#include "compiler/passes.hpp"

namespace minsalt::detail {

StagedProgram split_stages(const Program& program) {
  StagedProgram staged{{program.bits}, {program.bits}, {program.bits}};
  const auto part_of = [&](ValueStage stage) -> Program& {
    if (stage == ValueStage::vector) return staged.body;
    return stage == ValueStage::outer ? staged.outer : staged.table;
  };

  // A node's id in the part that computes it, and in the body where that only reads it.
  std::vector<Id> own(program.size(), kNoId);
  std::vector<Id> in_body(program.size(), kNoId);
  const auto read = [&](Id id, ValueStage reader) {
    const Node& node = program[id];
    if (node.stage == reader) return own[id];
    if (reader != ValueStage::vector) return part_of(reader).push(node);
    if (in_body[id] == kNoId && node.stage == ValueStage::job) in_body[id] = staged.body.push(node);
    if (in_body[id] == kNoId) {
      std::vector<Id>& slots = part_of(node.stage).outputs;
      in_body[id] = staged.body.input(node.stage, slots.size());
      slots.push_back(own[id]);
    }
    return in_body[id];
  };

  for (Id id = 0; id < program.size(); ++id) {
    Node node = program[id];
    const ValueStage stage = node.stage;
    if (stage == ValueStage::job) continue;
    for (std::size_t i = 0; i < arity(node.op); ++i) node.in[i] = read(node.in[i], stage);
    node.stage = ValueStage::vector;
    own[id] = part_of(stage).push(node);
  }
  for (const Id output : program.outputs)
    staged.body.outputs.push_back(read(output, ValueStage::vector));
  return staged;
}

}  // namespace minsalt::detail
