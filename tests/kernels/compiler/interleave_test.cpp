#include "kernels/compiler/random_program.hpp"

namespace minsalt::test {
namespace {

TEST_CASE("each interleaved chain computes the program on its own row") {
  for_random_programs([](const Program& program) {
    std::vector<std::uint64_t> expected;
    for (std::size_t row = 0; row < 3; ++row) {
      expected.append_range(interpret(program, [&](ValueStage stage, std::size_t slot) {
        const std::size_t width = stage == ValueStage::table ? 4 : 5;
        return input_word(program.bits, stage,
                          stage == ValueStage::outer ? slot : row * width + slot);
      }));
    }
    REQUIRE(outputs_of(interleave(program, 3, {.table = 4, .vector = 5})) == expected);
  });
}

TEST_CASE("a serial program needs many chains, and a wide one does not") {
  Program serial;
  Program wide;
  serial.input(ValueStage::vector, 0);
  wide.input(ValueStage::vector, 0);
  for (Id i = 0; i < 20; ++i) {
    serial.shift(Op::rotl, i, 1);
    wide.shift(Op::rotl, 0, i);
  }
  CHECK(chains_needed(serial, kWideMachine) >= 8);
  CHECK(chains_needed(wide, kWideMachine) == 1);
}

}  // namespace
}  // namespace minsalt::test
