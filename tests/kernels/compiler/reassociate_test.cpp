#include "kernels/compiler/random_program.hpp"

namespace minsalt::test {
namespace {

TEST_CASE("reassociating keeps a program's meaning") { check_meaning_is_kept(detail::reassociate); }

TEST_CASE("a sum's slow terms meet before they reach a vector") {
  Program p;
  Id sum = p.input(ValueStage::vector, 0);
  sum = p.binary(Op::add, sum, p.constant(5));
  sum = p.binary(Op::add, sum,
                 p.binary(Op::join, p.input(ValueStage::table, 0), p.input(ValueStage::outer, 0)));
  sum = p.binary(Op::add, sum, p.input(ValueStage::table, 1));
  p.outputs = {p.binary(Op::add, sum, p.input(ValueStage::outer, 1))};
  CHECK(vector_work(p) == 5);
  CHECK(vector_work(reassociate(p)) == 2);
}

TEST_CASE("a sum's latest term is added last") {
  Program p;
  const Id late = p.shift(Op::rotl, p.input(ValueStage::vector, 0), 1);
  p.outputs = {p.binary(Op::add, p.binary(Op::add, late, p.input(ValueStage::vector, 1)),
                        p.input(ValueStage::vector, 2))};
  const Program result = reassociate(p);
  CHECK(result[result[result.outputs[0]].in[1]].op == Op::rotl);
}

}  // namespace
}  // namespace minsalt::test
