#include "kernels/compiler/random_program.hpp"

namespace minsalt::test {
namespace {

TEST_CASE("fusing keeps a program's meaning and adds no operation") {
  check_meaning_is_kept(detail::fuse_logic);
  for_random_programs([](const Program& program) {
    REQUIRE(fuse_logic(program).operations() <= program.operations());
  });
}

TEST_CASE("logic on three words, with a not, is one operation") {
  Program p;
  const Id a = p.input(ValueStage::vector, 0);
  const Id not_b = p.binary(Op::bit_xor, p.input(ValueStage::vector, 1), p.constant(p.ones()));
  p.outputs = {
      p.binary(Op::bit_xor, a, p.binary(Op::bit_and, not_b, p.input(ValueStage::vector, 2)))};
  const Program fused = fuse_logic(p);
  CHECK(fused.operations() == 1);
  CHECK(fused[fused.outputs[0]].imm == 0xd2);
}

}  // namespace
}  // namespace minsalt::test
