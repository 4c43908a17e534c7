#include "kernels/compiler/random_program.hpp"

namespace minsalt::test {
namespace {

TEST_CASE("pieces that hand their values on compute the program") {
  for_random_programs([](const Program& program) {
    std::vector<std::uint64_t> carried;
    carried.reserve(kSlots);
    for (std::size_t slot = 0; slot < kSlots; ++slot)
      carried.push_back(input_word(program.bits, ValueStage::vector, slot));
    const std::vector<Program> pieces = cut(program, 60);
    REQUIRE(pieces.size() == (program.operations() + 59) / 60);
    for (const Program& piece : pieces) {
      carried = interpret(piece, [&](ValueStage stage, std::size_t slot) {
        return stage == ValueStage::vector ? carried.at(slot)
                                           : input_word(program.bits, stage, slot);
      });
    }
    REQUIRE(carried == outputs_of(program));
  });
}

}  // namespace
}  // namespace minsalt::test
