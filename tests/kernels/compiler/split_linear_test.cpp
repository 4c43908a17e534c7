#include "kernels/compiler/random_program.hpp"

namespace minsalt::test {
namespace {

TEST_CASE("splitting linear operations keeps a program's meaning") {
  check_meaning_is_kept(detail::split_linear);
}

TEST_CASE("a linear function of the digits costs one xor, and none where the low digits cancel") {
  Program p;
  const Id word = p.binary(Op::join, p.input(ValueStage::table, 0), p.input(ValueStage::outer, 0));
  const Id turned =
      p.shift(Op::rotl, p.binary(Op::bit_xor, word, p.input(ValueStage::outer, 1)), 3);
  p.outputs = {p.binary(Op::bit_xor, turned, p.shift(Op::shr, word, 7))};
  CHECK(vector_work(p) == 5);
  CHECK(vector_work(split_linear(p)) == 1);
  p.outputs = {p.binary(Op::bit_xor, turned, p.shift(Op::rotl, word, 3))};
  CHECK(vector_work(split_linear(p)) == 0);
}

}  // namespace
}  // namespace minsalt::test
