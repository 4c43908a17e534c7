// What each operation means. It needs no particular processor, so any pass can be tested anywhere.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "compiler/program.hpp"

namespace minsalt::detail {

/// For an operation that has operands, on words of `bits` bits.
std::uint64_t evaluate(Op op, std::array<std::uint64_t, 3> in, std::uint64_t imm, unsigned bits);

/// The program's outputs, where `input(stage, slot)` gives each input.
std::vector<std::uint64_t> interpret(
    const Program& program, const std::function<std::uint64_t(ValueStage, std::size_t)>& input);

/// Truth tables of a ternary operation's three operands: evaluating logic on them gives its `imm`.
inline constexpr std::array<std::uint64_t, 3> kOperandTruth{0xf0, 0xcc, 0xaa};

}  // namespace minsalt::detail
