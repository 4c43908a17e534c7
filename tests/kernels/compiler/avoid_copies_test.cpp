#include "kernels/compiler/random_program.hpp"

namespace minsalt::test {
namespace {

TEST_CASE("avoiding copies keeps a program's meaning") {
  check_meaning_is_kept([](const Program& program) { return avoid_copies(fuse_logic(program)); });
}

TEST_CASE("an operand's last other reader moves before the ternary operation") {
  Program p;
  std::array<Id, 3> words{};
  for (std::size_t i = 0; i < 3; ++i)
    words[i] = p.shift(Op::rotl, p.input(ValueStage::vector, i), 1);
  const Id mixed = p.push({.op = Op::ternary, .in = words, .imm = 0xca});
  const Id reader = p.shift(Op::shr, words[2], 1);
  p.outputs = {mixed, reader, p.binary(Op::add, mixed, words[0]),
               p.binary(Op::add, mixed, words[1])};
  const Program result = avoid_copies(p);
  CHECK(result.outputs[1] < result.outputs[0]);
}

}  // namespace
}  // namespace minsalt::test
