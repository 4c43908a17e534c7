#include "kernels/compiler/random_program.hpp"

namespace minsalt::test {
namespace {

TEST_CASE("scheduling keeps a program's meaning") {
  check_meaning_is_kept(
      [](const Program& program) { return schedule(fuse_logic(program), kWideMachine); });
}

TEST_CASE("independent work fills a wait, but only while there are registers for it") {
  Program p;
  for (std::size_t slot = 0; slot < 2; ++slot) {
    Id word = p.input(ValueStage::vector, slot);
    for (int i = 0; i < 4; ++i) word = p.binary(Op::add, word, p.constant(slot));
    p.outputs.push_back(word);
  }
  const auto distance = [&](std::size_t registers) {
    const Program result = schedule(p, {.registers = registers});
    return result.outputs[1] - result.outputs[0];
  };
  CHECK(distance(8) == 1);
  CHECK(distance(2) > 1);
}

}  // namespace
}  // namespace minsalt::test
