#include <map>

#include "compiler/listing.hpp"
#include "compiler/pipeline.hpp"
#include "kernels/compiler/random_program.hpp"
#include "kernels/random_condition.hpp"
#include "prefilter/condition_program.hpp"
#include "x86/emitters.hpp"

namespace minsalt::test {
namespace {

using Kind = detail::Operand::Kind;

// Runs a listing on one lane, and checks that the machine could.
std::vector<std::uint64_t> simulate(const detail::Listing& listing, const Machine& machine,
                                    std::size_t outputs) {
  std::map<std::pair<Kind, std::uint64_t>, std::uint64_t> written;
  const auto read = [&](detail::Operand operand) {
    switch (operand.kind) {
      case Kind::none:
        return std::uint64_t{0};
      case Kind::constant:
        return operand.index;
      case Kind::broadcast:
        return input_word(listing.bits, ValueStage::outer, operand.index);
      case Kind::table:
        return input_word(listing.bits, ValueStage::table, operand.index);
      case Kind::row_in:
        return input_word(listing.bits, ValueStage::vector, operand.index);
      default:
        return written.at({operand.kind, operand.index});
    }
  };
  bool legal = true;
  for (const auto& [op, to, from, imm] : listing.instructions) {
    const detail::Operand last = from.at(arity(op) - 1);
    legal &=
        std::ranges::all_of(std::span(from).first(arity(op) - 1), &detail::Operand::in_register);
    legal &= to.in_register() ? to.index < machine.registers : op == Op::copy && last.in_register();
    legal &= to.kind != Kind::spill || to.index < listing.spill_slots;
    legal &= op != Op::ternary || to == from[0];
    legal &= op == Op::copy || machine.any_memory_operand || last.in_register() ||
             (!is_shift(op) && last.kind != Kind::broadcast);
    written[{to.kind, to.index}] =
        evaluate(op, {read(from[0]), read(from[1]), read(from[2])}, imm, listing.bits);
  }
  REQUIRE(legal);
  std::vector<std::uint64_t> result(outputs);
  for (std::size_t slot = 0; slot < outputs; ++slot) result[slot] = read({Kind::row_out, slot});
  return result;
}

TEST_CASE("allocated code computes the program with any number of registers") {
  std::size_t spilling = 0;
  for_random_programs([&](const Program& source) {
    for (Machine machine : {kWideMachine, kPlainMachine}) {
      machine.registers = 4 + source.size() % 13;
      const Program program = machine.ternary ? fuse_logic(source) : lower(source, machine);
      const detail::Listing listing = allocate_registers(program, machine);
      REQUIRE(simulate(listing, machine, program.outputs.size()) == outputs_of(source));
      spilling += listing.spill_slots > 0 ? 1 : 0;
    }
  });
  CHECK(spilling > rounds(1200) / 2);
}

// It needs no AVX-512 processor, so it guards that back end's prefilters on any machine.
TEST_CASE("prefilter programs, arranged for AVX-512, keep their outputs and can be encoded") {
  std::size_t program_count = 0;
  for (std::uint64_t seed = 0; seed < rounds(60); ++seed) {
    CAPTURE(seed);
    RandomGenerator random(seed);
    const ValidJob job(make_random_condition_job(random, 100));
    const detail::ConditionPlan plan = plan_condition(job.parsed(), 24);
    if (!plan.needs_program()) continue;
    ++program_count;
    // A 32-bit digest is in 64-bit words if an earlier stage has those.
    const std::size_t word_bytes = detail::shape_of(job.parsed().get_last_hash()).word_bytes;
    const unsigned word_bits = word_bytes == 8 || seed % 2 == 0 ? 64 : 32;
    const Program program =
        trace_condition(job.parsed(), plan, word_bits, detail::WordFormat::native).program;
    const detail::Listing listing = arrange(remove_dead_code(fuse_logic(program)), kWideMachine, 1,
                                            {.vector = plan.words.size()});
    REQUIRE(simulate(listing, kWideMachine, program.outputs.size()) == outputs_of(program));
#ifdef __x86_64__
    CHECK_NOTHROW(detail::kAvx512Emitter.emit(listing));
#endif
  }
  CHECK(program_count > rounds(60) / 4);
}

}  // namespace
}  // namespace minsalt::test
