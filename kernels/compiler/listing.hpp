// The last form of a program before an emitter takes it: every value has a place.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "compiler/machine.hpp"
#include "compiler/program.hpp"

namespace minsalt::detail {

struct Operand {
  enum class Kind : std::uint8_t {
    none,
    reg,
    constant,   ///< `index` is the value.
    broadcast,  ///< One word for all lanes, at the start of the vector `index`.
    table,
    row_in,
    row_out,
    spill,
  };

  Kind kind = Kind::none;
  std::uint64_t index = 0;

  bool in_register() const { return kind == Kind::reg; }
  bool operator==(const Operand&) const = default;
};

/// Only the last operand, and the result of a copy from a register, may be in memory. A ternary
/// operation's result is in its first operand.
struct Instruction {
  Op op = Op::copy;
  Operand to;
  std::array<Operand, 3> from;
  std::uint64_t imm = 0;
};

struct Listing {
  unsigned bits = 32;
  std::vector<Instruction> instructions;
  std::size_t spill_slots = 0;
  /// The vectors by which each kind of row moves on after one run.
  RowSlots input_steps;
  std::size_t output_step = 0;
};

/// Keeps the program's order. When registers run out, the value that is needed last leaves.
Listing allocate_registers(const Program& program, const Machine& machine);

}  // namespace minsalt::detail
