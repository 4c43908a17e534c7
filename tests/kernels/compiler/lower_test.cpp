#include "kernels/compiler/random_program.hpp"

namespace minsalt::test {
namespace {

TEST_CASE("lowering keeps a program's meaning, and leaves only rotations that the machine has") {
  check_meaning_is_kept([](const Program& program) {
    Program lowered = lower(program, kPlainMachine);
    REQUIRE(std::ranges::none_of(lowered.nodes, [](const detail::Node& node) {
      return node.op == Op::rotl && node.imm % 8 != 0;
    }));
    return lowered;
  });
}

TEST_CASE("an and with an inverted word is one and-not") {
  Program p;
  const Id a = p.input(ValueStage::vector, 0);
  p.outputs = {p.binary(
      Op::bit_and, a, p.binary(Op::bit_xor, p.input(ValueStage::vector, 1), p.constant(p.ones())))};
  const Program lowered = remove_dead_code(lower(p, kPlainMachine));
  CHECK(lowered.operations() == 1);
  CHECK(count_of(lowered, Op::and_not) == 1);
}

}  // namespace
}  // namespace minsalt::test
