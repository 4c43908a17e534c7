#include "kernels/compiler/random_program.hpp"

namespace minsalt::test {
namespace {

TEST_CASE("folding keeps a program's meaning") { check_meaning_is_kept(detail::fold_constants); }

TEST_CASE("folding computes constants, drops identities and shares equal operations") {
  Program p;
  const Id x = p.input(ValueStage::vector, 0);
  const Id y = p.input(ValueStage::vector, 1);
  const Id wrapped = p.binary(Op::add, p.constant(0xffff'ffff), p.constant(1));
  p.outputs = {p.binary(Op::bit_xor, p.binary(Op::add, x, y),
                        p.binary(Op::add, y, p.binary(Op::bit_or, x, wrapped)))};
  const Program folded = fold_constants(p);
  CHECK(folded[folded.outputs[0]] == detail::Node{.op = Op::constant, .imm = 0});
}

}  // namespace
}  // namespace minsalt::test
