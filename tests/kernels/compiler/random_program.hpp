// Seeded random programs, and the check that a pass keeps their meaning.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <vector>

#include "compiler/interpreter.hpp"
#include "compiler/passes.hpp"
#include "kernels/random_job.hpp"

namespace minsalt::test {

using detail::Id;
using detail::Machine;
using detail::Op;
using detail::Program;
using detail::ValueStage;

inline constexpr Machine kWideMachine{
    .vector_bytes = 64, .registers = 32, .ternary = true, .any_memory_operand = true};
inline constexpr Machine kPlainMachine{.vector_bytes = 32, .registers = 16, .rotate_unit = 8};
inline constexpr std::size_t kSlots = 3;

/// Any word, but table words have only even bits and outer words only odd ones, so they can join.
inline std::uint64_t input_word(unsigned bits, ValueStage stage, std::size_t slot) {
  const std::array<std::uint64_t, 4> allowed{0, 0xaaaa'aaaa'aaaa'aaaa, 0x5555'5555'5555'5555,
                                             kLastSalt};
  const auto index = static_cast<std::size_t>(stage);
  const std::uint64_t mixed = (4 * slot + index + 1) * 0x9e37'79b9'7f4a'7c15;
  return (mixed ^ mixed >> 29) & allowed[index] & kLastSalt >> (64 - bits);
}

inline std::vector<std::uint64_t> outputs_of(const Program& program) {
  return interpret(program, [&](ValueStage stage, std::size_t slot) {
    return input_word(program.bits, stage, slot);
  });
}

inline Program random_program(std::uint64_t seed) {
  RandomGenerator random(seed);
  Program program{random.one_in(2) ? 32U : 64U};
  for (const std::uint64_t value :
       {std::uint64_t{0}, program.ones(), random.word() & program.ones()})
    program.constant(value);
  for (std::size_t slot = 0; slot < kSlots; ++slot) {
    if (seed % 2 == 0) program.input(ValueStage::vector, slot);
    const Id table = program.input(ValueStage::table, slot);
    program.binary(Op::join, table, program.input(ValueStage::outer, slot));
  }
  const auto pick = [&] {
    return static_cast<Id>(program.size() - 1 -
                           random.below(std::min<Id>(program.size(), random.one_in(2) ? 3 : 60)));
  };
  constexpr std::array kOps{Op::add,     Op::add,    Op::bit_xor, Op::bit_xor, Op::bit_xor,
                            Op::bit_and, Op::bit_or, Op::rotl,    Op::rotl,    Op::shr};
  for (auto count = random.below(200); count > 0; --count) {
    const Op op = kOps[random.below(kOps.size())];
    const Id first = pick();
    is_shift(op) ? program.shift(op, first, random.below(program.bits))
                 : program.binary(op, first, pick());
  }
  for (auto count = 1 + random.below(12); count > 0; --count) program.outputs.push_back(pick());
  return program;
}

inline void for_random_programs(const auto& check) {
  for (std::uint64_t seed = 0; seed < rounds(1200); ++seed) {
    CAPTURE(seed);
    check(random_program(seed));
  }
}

inline void check_meaning_is_kept(const auto& pass) {
  for_random_programs(
      [&](const Program& program) { REQUIRE(outputs_of(pass(program)) == outputs_of(program)); });
}

inline std::size_t count_of(const Program& program, Op op) {
  return static_cast<std::size_t>(std::ranges::count(program.nodes, op, &detail::Node::op));
}

/// The operations that are left for each vector.
inline std::size_t vector_work(const Program& program) {
  return split_stages(remove_dead_code(fold_constants(program))).body.operations();
}

}  // namespace minsalt::test
