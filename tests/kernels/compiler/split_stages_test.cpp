#include "kernels/compiler/random_program.hpp"

namespace minsalt::test {
namespace {

TEST_CASE("the three stages together compute the program, and the body holds only vector work") {
  for_random_programs([](const Program& program) {
    const detail::StagedProgram staged = split_stages(fold_constants(program));
    const auto run = [&](const Program& part, ValueStage stage) {
      return interpret(part, [&](ValueStage, std::size_t slot) {
        return input_word(program.bits, stage, slot);
      });
    };
    const auto outer = run(staged.outer, ValueStage::outer);
    const auto table = run(staged.table, ValueStage::table);
    REQUIRE(outputs_of(program) == interpret(staged.body, [&](ValueStage stage, std::size_t slot) {
              if (stage == ValueStage::vector) return input_word(program.bits, stage, slot);
              return (stage == ValueStage::outer ? outer : table).at(slot);
            }));
    REQUIRE(std::ranges::all_of(staged.body.nodes, [](const detail::Node& node) {
      return node.leaf() || node.stage == ValueStage::vector;
    }));
  });
}

}  // namespace
}  // namespace minsalt::test
